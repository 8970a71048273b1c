<?php
/**
 * POST media: core's upload, for a client that has looked neither for its post nor for the file.
 *
 * It takes what core's route takes, and answers as that does. `job` is the item that the client
 * will send to create.php, without its body. `slugs` are those that the file would be found under.
 */

namespace Pressonce;

defined( 'ABSPATH' ) || exit;

const MEDIA_ROUTE = '/wp/v2/media';

function upload( $request ) {
	$job   = $request['job'];
	$reply = null;
	if ( ! has_rivals( $job ) && ! may_repeat( $job ) ) {
		$reply = with_lock( $request['word'], fn() => upload_if_new( $request ) );
	}
	return $reply ?? new \WP_Error(
		'pressonce_look_first',
		'The site may have this post or this file already.',
		array( 'status' => 409 )
	);
}

function upload_if_new( $request ) {
	$known = oldest_attachment( $request );
	if ( $known ) {
		return $known;
	}

	// A month's first uploads race to make its folder, and core would refuse the losers.
	wp_mkdir_p( wp_upload_dir( null, false )['path'] );

	$for_core = new \WP_REST_Request( 'POST', MEDIA_ROUTE );
	$for_core->set_headers( $request->get_headers() );
	$for_core->set_query_params( $request->get_query_params() );
	$for_core->set_body( $request->get_body() );
	$reply = rest_do_request( $for_core );
	if ( $reply->is_error() ) {
		return $reply;
	}

	// A client that uploads by core's route takes no lock. Everyone uses the oldest of twins.
	$own    = $reply->get_data();
	$oldest = oldest_attachment( $request );
	if ( ! is_array( $oldest ) || $oldest['id'] >= $own['id'] ) {
		return $reply;
	}
	// Twins that share one file must both stay: deleting either would delete it.
	if ( $oldest['source_url'] !== $own['source_url'] ) {
		dispatch( 'DELETE', MEDIA_ROUTE . "/{$own['id']}", array( 'force' => true ) );
	}
	return $oldest;
}

/** Returns the attachment's fields, null if the user sees none, or else core's error. */
function oldest_attachment( $request ) {
	$params = array(
		'slug'    => $request['slugs'],
		'status'  => 'inherit,private',
		'orderby' => 'id',
		'order'   => 'asc',
		'_fields' => $request['_fields'],
	);
	$reply  = dispatch( 'GET', MEDIA_ROUTE, $params );
	return $reply->is_error() ? $reply : $reply->get_data()[0] ?? null;
}

function register_upload() {
	$job  = array(
		'type'       => 'object',
		'required'   => true,
		'properties' => array( 'key' => key_schema() ),
	);
	$args = array(
		'job'   => $job,
		'slugs' => list_schema( array( 'type' => 'string' ), 10 ),
		// It names the file's content, and so its lock. No key looks like it.
		'word'  => array( 'pattern' => '^pm1[a-z2-7]{20}$' ) + key_schema(),
	);
	add_route( 'media', 'upload', $args, V2 );
}

add_safe_hook( 'rest_api_init', 'register_upload' );
