<?php
/**
 * Runs when the plugin is deleted, not when it is deactivated or replaced by a newer one.
 * Posts keep their markers and fields, so a client without the plugin still finds them.
 */

namespace Pressonce;

defined( 'WP_UNINSTALL_PLUGIN' ) || exit;

// A second copy of the plugin is running, and needs the table.
if ( defined( 'Pressonce\PLUGIN_FILE' ) && __DIR__ !== dirname( PLUGIN_FILE ) ) {
	return;
}

require_once __DIR__ . '/includes/table.php';
require_once __DIR__ . '/includes/schema.php';

on_every_site( __NAMESPACE__ . '\uninstall' );
