<?php
/**
 * POST lookup: each key's posts, its deleted posts, and whether a create is running for it.
 */

namespace Pressonce;

defined( 'ABSPATH' ) || exit;

function lookup( $request ) {
	$rows_by_key = array_fill_keys( $request['keys'], array() );
	foreach ( index_rows( $request['keys'] ) as $row ) {
		$rows_by_key[ $row->publication_key ][] = $row;
	}
	return array_map( fn( $rows ) => lookup_entry( $rows, $request['fields'] ), $rows_by_key );
}

function lookup_entry( $rows, $fields ) {
	// `checked` tells the client that each post was seen to carry the key, not just its id.
	$flags   = array( 'busy' => false, 'checked' => true );
	$posts   = array();
	$deleted = array();
	$hidden  = 0;

	foreach ( $rows as $row ) {
		if ( ! $row->post_id ) {
			$flags['busy'] = true;
		} elseif ( ! $row->ID ) {
			$deleted[] = (int) $row->post_id;
		} elseif ( get_post( $row->ID ) ) {
			$reply = read_post( $row->ID, $fields );
			if ( $reply->is_error() ) {
				++$hidden;
			} else {
				$posts[] = $reply->get_data();
			}
		}
	}

	$finished = array_filter( $posts, fn( $post ) => ! staged_key( $post['password'] ?? '' ) );
	if ( $finished ) {
		// Someone deleted a duplicate and kept this one.
		$deleted = array();
	}
	return compact( 'posts', 'deleted', 'hidden' ) + $flags;
}

/** Reads as much of the post as the user may see. */
function read_post( $post_id, $fields ) {
	$params = array(
		'context' => 'edit',
		'_fields' => $fields,
	);
	if ( ! current_user_can( 'edit_post', $post_id ) ) {
		$params['context'] = 'view';
		$params['_fields'] = str_replace( '.raw', '.rendered', $fields );
	}
	// A type that is not in REST has no route. The error then counts its post as hidden.
	$route = rest_get_route_for_post( $post_id ) ?: '/none';
	return dispatch( 'GET', $route, $params );
}

function register_lookup() {
	$args = array(
		'keys'   => list_schema( key_schema(), 1000 ),
		'fields' => fields_schema(),
	);
	add_route( 'lookup', 'lookup', $args );
}

add_safe_hook( 'rest_api_init', 'register_lookup' );
