<?php
/**
 * A copy that a person makes of a post must not inherit its key, or one job would have two posts.
 */

namespace Pressonce;

defined( 'ABSPATH' ) || exit;

/** Whether a finished post other than this one carries the key. `$post_id` is 0 for a new post. */
function belongs_to_another( $key, $post_id ) {
	// Rival drafts of one job share its key until their clients have chosen one.
	if ( $post_id && staged_key( get_post_field( 'post_password', $post_id, 'raw' ) ) === $key ) {
		return false;
	}
	$has_other_holder = false;
	foreach ( query( 'SELECT * FROM {keys} WHERE publication_key = %s AND post_id > 0', $key ) as $row ) {
		if ( ! carries_key( $row->post_id, $key ) ) {
			continue;
		}
		if ( (int) $row->post_id === (int) $post_id ) {
			return false;
		}
		if ( $row->was_final ) {
			$has_other_holder = true;
		}
	}
	return $has_other_holder;
}

function unmark_clone( $data, $given ) {
	if ( 'revision' === $data['post_type'] || staged_key( $data['post_password'] ) ) {
		return $data;
	}
	$html = wp_unslash( $data['post_content'] );
	foreach ( marked_keys( $html ) as $key ) {
		if ( belongs_to_another( $key, (int) ( $given['ID'] ?? 0 ) ) ) {
			$html = remove_markers( $html, fn( $marked_key ) => $marked_key === $key );
			// An editor may have left the marker without its <p>.
			$html = str_replace( $key, '', $html );

			$data['post_content'] = wp_slash( $html );
		}
	}
	return $data;
}

/** Returning false refuses the field. */
function keep_key_from_clone( $verdict, $post_id, $name, $value ) {
	$is_stamp = in_array( $name, array( FIELD, '_wp_old_slug' ), true ) && is_key( $value );
	if ( $is_stamp && belongs_to_another( $value, $post_id ) ) {
		return false;
	}
	return $verdict;
}

add_safe_hook( 'wp_insert_post_data', 'unmark_clone', 10, 2 );
add_safe_hook( 'add_post_metadata', 'keep_key_from_clone', 10, 4 );
