<?php
/**
 * The index of keys: noting a post as it is saved, and reading a key's posts back.
 */

namespace Pressonce;

defined( 'ABSPATH' ) || exit;

/** The keys to note for a post, given the values of its key field. */
function keys_to_index( $post, $field_values ) {
	if ( in_array( $post->post_type, array( 'revision', 'attachment' ), true ) ) {
		return array();
	}
	$candidates = array_merge(
		marked_keys( $post->post_content ),
		array( staged_key( $post->post_password ) ),
		$field_values
	);
	return array_unique( array_filter( $candidates, __NAMESPACE__ . '\is_key' ) );
}

/** A final post is remembered after it is deleted. An unfinished draft is not. */
function is_final( $post ) {
	return ! staged_key( $post->post_password ) && 'auto-draft' !== $post->post_status;
}

function index_key( $key, $post ) {
	// A create would otherwise note its draft three times in a row.
	static $last_draft = null;

	$row = 'INTO {keys} (publication_key, post_id, author, was_final) VALUES (%s, %d, %d, %d)';
	if ( is_final( $post ) ) {
		query( "INSERT $row ON DUPLICATE KEY UPDATE was_final = 1", $key, $post->ID, $post->post_author, 1 );
		return;
	}
	$draft = array( get_current_blog_id(), $key, (int) $post->ID );
	if ( $draft !== $last_draft ) {
		query( "INSERT IGNORE $row", $key, $post->ID, $post->post_author, 0 );
		$last_draft = $draft;
	}
}

/** If the table fails, the save still goes through, and our next request makes up for the gap. */
function index_saved_post( $post, $field_values ) {
	try {
		foreach ( keys_to_index( $post, $field_values ) as $key ) {
			index_key( $key, $post );
		}
	} catch ( Database_Error $error ) {
		distrust_index();
	}
}

function index_on_save( $new_status, $old_status, $post ) {
	$field_values = array();
	if ( 'trash' !== $new_status ) {
		$field_values[] = get_post_meta( $post->ID, FIELD, true );
	}
	index_saved_post( $post, $field_values );
}

function index_on_new_field( $meta_id, $post_id, $name, $value ) {
	if ( FIELD === $name && get_post( $post_id ) ) {
		index_saved_post( get_post( $post_id ), array( $value ) );
	}
}

/**
 * The rows of these keys. A lock has post_id 0, and the row of a deleted post has no ID.
 * Locks and posts are read in one statement, so a create is seen either as running or as over.
 */
function index_rows( $keys ) {
	global $wpdb;
	$placeholders = implode( ',', array_fill( 0, count( $keys ), '%s' ) );
	$values       = array_merge( $keys, array( LOCK_SECONDS ) );

	$rows = query(
		"SELECT k.*, p.ID FROM {keys} k
		LEFT JOIN $wpdb->posts p ON p.ID = k.post_id AND p.post_status != 'auto-draft'
		WHERE k.publication_key IN ($placeholders)
		AND (p.ID OR k.was_final OR k.locked_at > UNIX_TIMESTAMP() - %d)",
		...$values
	);
	_prime_post_caches( array_filter( array_column( $rows, 'ID' ) ) );

	$kept = array();
	foreach ( $rows as $row ) {
		// A restore reuses ids, so a post that no longer carries the key counts as deleted.
		if ( $row->ID && ! carries_key( $row->ID, $row->publication_key ) ) {
			$row->ID = null;
		}
		$is_discarded_draft = $row->post_id && ! $row->ID && ! $row->was_final;
		if ( ! $is_discarded_draft ) {
			$kept[] = $row;
		}
	}
	return $kept;
}

// Ahead of every publish hook, any of which may crash.
add_safe_hook( 'transition_post_status', 'index_on_save', -100, 3 );
add_safe_hook( 'added_post_meta', 'index_on_new_field', 10, 4 );
