<?php
/**
 * GET about: the plugin's version. It answers even when the table does not.
 */

namespace Pressonce;

defined( 'ABSPATH' ) || exit;

function about() {
	return get_file_data( PLUGIN_FILE, array( 'version' => 'Version' ) );
}

function register_about() {
	register_route( 'GET', 'about', __NAMESPACE__ . '\about' );
}

add_safe_hook( 'rest_api_init', 'register_about' );
