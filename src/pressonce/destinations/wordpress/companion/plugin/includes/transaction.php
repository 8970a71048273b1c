<?php
/**
 * Keeping everyone else from saving a post for a moment. On MyISAM tables this does nothing.
 */

namespace Pressonce;

defined( 'ABSPATH' ) || exit;

/**
 * Runs `$work` with the post freshly read and its row locked, and returns its result.
 * It is given a function that commits and frees the row. Unless it calls that, all is undone.
 */
function with_row_held( $post_id, $work ) {
	global $wpdb;
	$is_open = true;
	$end     = function ( $statement ) use ( $post_id, &$is_open ) {
		if ( $is_open ) {
			$is_open = false;
			query( $statement );
			// A cache that requests share may hold what was undone, or what was just replaced.
			clean_post_cache( $post_id );
		}
	};
	$undo    = function ( $error_message = null ) use ( $end ) {
		$end( 'ROLLBACK' );
		return $error_message;
	};

	query( 'START TRANSACTION' );
	// After a fatal error this goes first, or the release of the key's lock would be undone too.
	add_filter( 'wp_php_error_message', $undo, 0 );
	add_action( 'shutdown', $undo, PHP_INT_MIN );
	try {
		// It changes nothing. SQLite has no SELECT FOR UPDATE.
		query( "UPDATE $wpdb->posts SET menu_order = menu_order WHERE ID = %d", $post_id );
		clean_post_cache( $post_id );
		return $work( fn() => $end( 'COMMIT' ) );
	} finally {
		$undo();
	}
}
