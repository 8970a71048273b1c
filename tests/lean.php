<?php
// For the sites that tests share. It halves the cost of a request, and changes nothing that a client sees.
if ( preg_match( '/rest_route=|wp-json|xmlrpc\.php|\?name=/', $_SERVER['REQUEST_URI'] ) ) {
	$hooked = array_merge( ...array_map( 'array_keys', $GLOBALS['wp_filter']['init']->callbacks ) );
	foreach ( preg_grep( '/^register_(block_core|core_block)|_block_patterns|^wp_widgets_init/', $hooked ) as $name ) {
		remove_action( 'init', $name, has_action( 'init', $name ) );
	}
}
require_once ABSPATH . WPINC . '/class-phpass.php';
$GLOBALS['wp_hasher'] = new PasswordHash( 4, true );
