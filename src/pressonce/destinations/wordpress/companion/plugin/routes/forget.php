<?php
/**
 * POST forget: forgets deleted posts, so that their jobs can be published again.
 */

namespace Pressonce;

defined( 'ABSPATH' ) || exit;

function forget( $request ) {
	foreach ( index_rows( $request['keys'] ) as $row ) {
		$is_deleted = $row->post_id && ! $row->ID;
		$is_own     = get_current_user_id() === (int) $row->author;
		if ( $is_deleted && ( $is_own || current_user_can( 'edit_others_posts' ) ) ) {
			query(
				'DELETE FROM {keys} WHERE publication_key = %s AND post_id = %d',
				$row->publication_key,
				$row->post_id
			);
		}
	}
	return array( 'done' => true );
}

function register_forget() {
	add_route( 'forget', 'forget', array( 'keys' => list_schema( key_schema(), 1000 ) ) );
}

add_safe_hook( 'rest_api_init', 'register_forget' );
