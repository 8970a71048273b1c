<?php
/**
 * Indexing the posts that were saved while the plugin was off or its table was missing.
 *
 * The bookmark is the highest post id read so far. It is a row of the table, in the column
 * locked_at, so that a table that is dropped, emptied or restored takes its bookmark with it.
 */

namespace Pressonce;

defined( 'ABSPATH' ) || exit;

const BOOKMARK         = "publication_key = 'bookmark' AND post_id = 0";
const IDS_PER_STEP     = 500;
const CATCH_UP_SECONDS = 10;

/** Returns false if it needs another request to finish. */
function catch_up() {
	global $wpdb;
	$newest_id = (int) query( "SELECT MAX(ID) AS newest FROM $wpdb->posts" )[0]->newest;
	$stop_at   = time() + CATCH_UP_SECONDS;

	for ( $from = read_bookmark(); $from < $newest_id; $from = read_bookmark() ) {
		if ( time() > $stop_at ) {
			return false;
		}
		$to = min( $from + IDS_PER_STEP, $newest_id );
		index_range( $from, $to );
		move_bookmark( $from, $to );
	}
	if ( $from > $newest_id ) {
		// The posts were restored from a backup, and their ids will be given out again.
		move_bookmark( $from, $newest_id );
	}
	return true;
}

function index_range( $from, $to ) {
	global $wpdb;
	// Comparing bytes is many times faster than LIKE, which minds the collation.
	$posts = query(
		"SELECT p.ID, p.post_author, p.post_type, p.post_status, p.post_password, p.post_content,
			m.meta_value
		FROM $wpdb->posts p
		LEFT JOIN $wpdb->postmeta m ON m.post_id = p.ID AND m.meta_key = %s
		WHERE p.ID > %d AND p.ID <= %d AND p.post_type != 'revision'
		AND (m.meta_id OR p.post_password != '' OR INSTR(CAST(p.post_content AS BINARY), 'pk1'))",
		FIELD,
		$from,
		$to
	);

	// Most posts were noted as they were saved, and need no second write.
	$final_rows = query(
		'SELECT * FROM {keys} WHERE post_id > %d AND post_id <= %d AND was_final = 1',
		$from,
		$to
	);
	$is_noted   = array();
	foreach ( $final_rows as $row ) {
		$is_noted[ $row->post_id ][ $row->publication_key ] = true;
	}

	foreach ( $posts as $post ) {
		foreach ( keys_to_index( $post, array( $post->meta_value ) ) as $key ) {
			if ( empty( $is_noted[ $post->ID ][ $key ] ) ) {
				index_key( $key, $post );
			}
		}
	}
}

function read_bookmark() {
	$rows = query( 'SELECT locked_at FROM {keys} WHERE ' . BOOKMARK );
	if ( $rows ) {
		return (int) $rows[0]->locked_at;
	}
	query( "INSERT IGNORE INTO {keys} (publication_key, post_id) VALUES ('bookmark', 0)" );
	return 0;
}

/** Does nothing if another request has moved or rewound it meanwhile. */
function move_bookmark( $from, $to ) {
	query( 'UPDATE {keys} SET locked_at = %d WHERE locked_at = %d AND ' . BOOKMARK, $to, $from );
}

function rewind_bookmark() {
	query( 'DELETE FROM {keys} WHERE ' . BOOKMARK );
}
