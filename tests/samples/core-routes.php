<?php
// Calls every GET route of core, as a visitor and as the administrator, and returns each answer
// with the PHP warnings that it raised. $ids fills in the routes' parameters.
$warnings = array();
set_error_handler(
	function ( $level, $message ) use ( &$warnings ) {
		$warnings[] = $message;
	}
);

// A parameter takes the id of the collection that it follows: /posts/(?P<id>…) takes a post's.
$parameter = '~/([\w-]+)/\(\?P<\w+>((?:[^()]++|\((?2)\))*)\)~';
$fill      = fn( $found ) => "/$found[1]/" . ( $ids[ $found[1] ] ?? 1 );

// The index lists the plugin's namespace, and its files add to the size of the folders.
$expected_to_differ = '~^/$|^/pressonce/|/directory-sizes$~';

$server  = rest_get_server();
$answers = array();
foreach ( $server->get_routes() as $route => $handlers ) {
	$methods = array_merge( ...array_column( $handlers, 'methods' ) );
	if ( empty( $methods['GET'] ) || preg_match( $expected_to_differ, $route ) ) {
		continue;
	}
	$path = preg_replace_callback( $parameter, $fill, $route );
	foreach ( array( 'visitor view', 'administrator view', 'administrator edit' ) as $reader ) {
		list( $user, $context ) = explode( ' ', $reader );
		wp_set_current_user( 'visitor' === $user ? 0 : 1 );
		$request = new WP_REST_Request( 'GET', $path );
		$request->set_param( 'context', $context );
		$warnings = array();
		$response = rest_do_request( $request );

		$answers[ "$reader $path" ] = array(
			'status'   => $response->get_status(),
			'body'     => $server->response_to_data( $response, false ),
			'warnings' => $warnings,
		);
	}
}
return $answers;
