<?php
/**
 * What our routes share. Each route is one file in routes/, which calls `add_route`.
 */

namespace Pressonce;

defined( 'ABSPATH' ) || exit;

const V1 = 'pressonce/v1';
/**
 * Its routes take terms by name, files and a source, which an older plugin would ignore.
 * A client learns of it from the API's index, and so needs no request to ask for our version.
 */
const V2 = 'pressonce/v2';

/**
 * Registers a route for users who may edit posts.
 * The function runs only once the index is whole, so it can take "no row" for "no post".
 */
function add_route( $path, $function_name, $args, $namespace = V1 ) {
	$callback = fn( $request ) => answer_from_whole_index( $function_name, $request );
	register_route( 'POST', $path, $callback, $args, $namespace );
}

function register_route( $method, $path, $callback, $args = array(), $namespace = V1 ) {
	register_rest_route(
		$namespace,
		$path,
		array(
			'methods'             => $method,
			'callback'            => $callback,
			'permission_callback' => fn() => current_user_can( 'edit_posts' ),
			'args'                => $args,
			'show_in_index'       => false,
		)
	);
}

function answer_from_whole_index( $function_name, $request ) {
	try {
		ensure_table();
		if ( ! catch_up() ) {
			return new \WP_REST_Response( 'Still indexing.', 503, array( 'Retry-After' => 1 ) );
		}
		return call_user_func( __NAMESPACE__ . '\\' . $function_name, $request );
	} catch ( Database_Error $error ) {
		// Core's code for a crash, which tells a client that a write may be half done.
		return new \WP_Error(
			'internal_server_error',
			'The pressonce companion cannot use its table: ' . $error->getMessage(),
			array( 'status' => 500 )
		);
	}
}

/** After this a batch starts no more items, so that none starts once its client has given up. */
const WORK_SECONDS = 5;

/** Returns a reply for each item. `$work` returns null if another writer got there first. */
function work_through( $items, $work ) {
	// Catching up with the index has used some of the client's patience already.
	$stop_at = $_SERVER['REQUEST_TIME_FLOAT'] + WORK_SECONDS;

	$recount = defer_counts();
	$replies = array();
	foreach ( $items as $item ) {
		if ( $replies && microtime( true ) > $stop_at ) {
			$replies[] = array( 'later' => true );
			continue;
		}
		$replies[] = $work( $item ) ?? array( 'taken' => true );
	}
	$recount();
	return $replies;
}

/** Core's hooks that refresh a fact about the whole site on each save, and what does so at once. */
const SITE_WIDE_HOOKS = array(
	'__clear_multi_author_cache' => '__clear_multi_author_cache',
	'block_core_calendar_update_has_published_post_on_transition_post_status' => 'block_core_calendar_update_has_published_posts',
);

/** Has core count once for a batch, even if that crashes. Returns the function that ends the wait. */
function defer_counts() {
	wp_defer_term_counting( true );
	$deferred = array();
	foreach ( SITE_WIDE_HOOKS as $hook => $refresh ) {
		if ( remove_action( 'transition_post_status', $hook ) ) {
			$deferred[] = $refresh;
		}
	}
	$recount = function () use ( &$deferred ) {
		wp_defer_term_counting( false );
		while ( $deferred ) {
			call_user_func( array_pop( $deferred ) );
		}
	};
	register_shutdown_function( $recount );
	return $recount;
}

/** One of WordPress's own replies, as an item of a batch's. */
function item_reply( $reply ) {
	if ( $reply->is_error() ) {
		return array(
			'error'  => $reply->get_data(),
			'status' => $reply->get_status(),
		);
	}
	return array( 'post' => $reply->get_data() );
}

/** Posts are read and written through WordPress's own controllers, which check the user's rights. */
function dispatch( $method, $route, $params ) {
	$request = new \WP_REST_Request( $method, $route );
	if ( 'GET' === $method ) {
		$request->set_query_params( $params );
	} else {
		$request->set_body_params( $params );
	}
	return rest_do_request( $request );
}

/** The types that hold articles. Core's others, such as templates, do not behave as posts do. */
function article_types() {
	$in_rest       = get_post_types( array( 'show_in_rest' => true ) );
	$internal_ones = array_diff( get_post_types( array( '_builtin' => true ) ), array( 'post', 'page' ) );
	return array_values( array_diff( $in_rest, $internal_ones ) );
}

function key_schema() {
	return array(
		'type'     => 'string',
		'pattern'  => '^' . KEY . '$',
		'required' => true,
	);
}

function list_schema( $item_schema, $max_items ) {
	return array(
		'type'     => 'array',
		'required' => true,
		'minItems' => 1,
		'maxItems' => $max_items,
		'items'    => $item_schema,
	);
}

/** The `_fields` that the client wants of each post in a reply. */
function fields_schema() {
	return array(
		'type'    => 'string',
		'default' => 'id',
	);
}
