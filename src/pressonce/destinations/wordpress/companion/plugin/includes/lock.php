<?php
/**
 * A key's lock is its row with post_id 0. The primary key lets only one request insert it.
 */

namespace Pressonce;

defined( 'ABSPATH' ) || exit;

/** This only matters when PHP dies too hard to run its shutdown functions. */
const LOCK_SECONDS = 60;

/** Runs `$work` under the key's lock and returns its result, or null if another holds the lock. */
function with_lock( $key, $work ) {
	$token = random_int( 1, 2147483647 );
	if ( ! take_lock( $key, $token ) ) {
		return null;
	}

	$is_held = true;
	$release = function ( $error_message = null ) use ( $key, $token, &$is_held ) {
		if ( $is_held ) {
			$is_held = false;
			release_lock( $key, $token );
		}
		return $error_message;
	};
	// A fatal error skips `finally`, and WordPress's error page may exit before our shutdown.
	register_shutdown_function( $release );
	add_filter( 'wp_php_error_message', $release );
	try {
		return $work();
	} finally {
		$release();
	}
}

function take_lock( $key, $token ) {
	if ( insert_lock( $key, $token ) ) {
		return true;
	}
	query(
		'DELETE FROM {keys}
		WHERE publication_key = %s AND post_id = 0 AND locked_at <= UNIX_TIMESTAMP() - %d',
		$key,
		LOCK_SECONDS
	);
	return insert_lock( $key, $token );
}

/**
 * The winner is the request that reads its own token back, from the column `author`.
 * The count of changed rows would not do: on SQLite the loser is told of one row too.
 */
function insert_lock( $key, $token ) {
	query(
		'INSERT IGNORE INTO {keys} (publication_key, post_id, author, locked_at)
		VALUES (%s, 0, %d, UNIX_TIMESTAMP())',
		$key,
		$token
	);
	$locks = query( 'SELECT author FROM {keys} WHERE publication_key = %s AND post_id = 0', $key );
	return $locks && $token === (int) $locks[0]->author;
}

/** The token keeps a request that outlived its lock from releasing its successor's. */
function release_lock( $key, $token ) {
	try {
		query(
			'DELETE FROM {keys} WHERE publication_key = %s AND post_id = 0 AND author = %d',
			$key,
			$token
		);
	} catch ( Database_Error $error ) {
		// The work is done, so its result stands. The lock runs out by itself.
		error_log( 'pressonce companion could not release a lock: ' . $error->getMessage() );
	}
}
