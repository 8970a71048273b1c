<?php
/**
 * Access to the plugin's one table, of which each site of a network has its own.
 *
 * It has a row for each post that ever carried a key, so it outlives markers and posts.
 * Rows with post_id 0 stand for no post: they are locks (lock.php) and a bookmark (catch-up.php).
 * Statements must also run on the SQLite integration plugin, whose row counts cannot be trusted.
 */

namespace Pressonce;

defined( 'ABSPATH' ) || exit;

const TABLE = 'pressonce_keys';

class Database_Error extends \RuntimeException {}

/**
 * Runs a statement, with {keys} for the table's name, and returns the rows that it selected.
 *
 * @throws Database_Error Because $wpdb answers a failed SELECT just as it does an empty one.
 */
function query( $sql, ...$values ) {
	global $wpdb;
	$sql = str_replace( '{keys}', $wpdb->prefix . TABLE, $sql );
	if ( $values ) {
		$sql = $wpdb->prepare( $sql, $values );
	}

	// In debug mode $wpdb prints its errors, which would spoil the page or JSON being sent.
	$was_suppressed = $wpdb->suppress_errors();
	$result         = $wpdb->query( $sql );
	$wpdb->suppress_errors( $was_suppressed );

	if ( false === $result ) {
		throw new Database_Error( $wpdb->last_error );
	}
	return (array) $wpdb->last_result;
}
