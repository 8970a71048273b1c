<?php
/**
 * How our code runs in other people's requests.
 */

namespace Pressonce;

defined( 'ABSPATH' ) || exit;

/**
 * Adds one of our functions to an action or a filter.
 * If it fails, the request goes on as if the plugin were not there.
 */
function add_safe_hook( $hook, $function_name, $priority = 10, $accepted_args = 1 ) {
	$safe_callback = function ( ...$args ) use ( $hook, $function_name ) {
		try {
			return call_user_func_array( __NAMESPACE__ . '\\' . $function_name, $args );
		} catch ( \Throwable $error ) {
			error_log( "pressonce companion skipped its work in $hook: " . $error->getMessage() );
			// A filter must hand on the value that it was given.
			return $args[0] ?? null;
		}
	};
	add_filter( $hook, $safe_callback, $priority, $accepted_args );
}
