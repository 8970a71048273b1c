<?php
require_once ABSPATH . 'wp-admin/includes/upgrade.php';
wp_install( 'Throwaway', 'administrator', 'administrator@example.test', false, '', 'administrator' );
$wpdb->query( "DELETE FROM $wpdb->posts" );
$wpdb->query( "DELETE FROM $wpdb->comments" );
update_option( 'permalink_structure', '/%postname%/' );
delete_option( 'rewrite_rules' );
update_option( 'default_pingback_flag', 0 );

$passwords = array();
foreach ( array( 'administrator', 'editor', 'author', 'author2', 'contributor' ) as $name ) {
	$id = username_exists( $name ) ?: wp_insert_user(
		array( 'user_login' => $name, 'user_pass' => $name, 'user_email' => "$name@example.test", 'role' => rtrim( $name, '2' ) )
	);
	$passwords[ $name ] = WP_Application_Passwords::create_new_application_password( $id, array( 'name' => 'tests' ) )[0];
}
return $passwords;
