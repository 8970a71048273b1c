<?php
// What a web server's rewrite rules do for WordPress, also in a subdirectory or on a network.
$path = parse_url( $_SERVER['REQUEST_URI'], PHP_URL_PATH );
if ( ! str_starts_with( $path, getenv( 'SITE_PATH' ) ) ) {
	http_response_code( 404 );
	exit( 'Not found' );
}
$file = preg_replace( '~^(/[\w-]+)?(?=/(wp-(admin|content|includes)/|[\w-]+\.php$))~U', '', rawurldecode( $path ), 1 );
$file = $_SERVER['DOCUMENT_ROOT'] . preg_replace( '~^/wp-admin/$~', '/wp-admin/index.php', $file );
if ( str_contains( $file, '..' ) || ! is_file( $file ) ) {
	$file = $_SERVER['DOCUMENT_ROOT'] . '/index.php';
	$path = getenv( 'SITE_PATH' ) . '/index.php';
} elseif ( ! str_ends_with( $file, '.php' ) ) {
	return false;
}
unset( $_SERVER['PATH_INFO'] );
$_SERVER['SCRIPT_FILENAME'] = $file;
$_SERVER['SCRIPT_NAME']     = $_SERVER['PHP_SELF'] = $path;
chdir( dirname( $file ) );
require $file;
