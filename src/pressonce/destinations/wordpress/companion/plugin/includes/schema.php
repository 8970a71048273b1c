<?php
/**
 * The table's life: creating, upgrading and removing it.
 */

namespace Pressonce;

defined( 'ABSPATH' ) || exit;

/** The option is absent whenever the table cannot be trusted to list every keyed post. */
const SCHEMA_OPTION  = 'pressonce_schema';
const SCHEMA_VERSION = 2;

/** Where schema 1 kept its bookmark, which then outlived a table that was dropped or emptied. */
const OLD_BOOKMARK_OPTION = 'pressonce_indexed_to';

/**
 * Makes the table usable. Only our own routes call this: in another plugin's request,
 * a CREATE TABLE would commit whatever transaction that plugin has open.
 */
function ensure_table() {
	$is_current = SCHEMA_VERSION === (int) get_option( SCHEMA_OPTION );
	if ( ! $is_current || ! table_answers() ) {
		upgrade();
	}
}

function table_answers() {
	try {
		query( 'SELECT post_id FROM {keys} LIMIT 1' );
		return true;
	} catch ( Database_Error $error ) {
		return false;
	}
}

/**
 * Brings any earlier schema, or none, up to this one. Every step keeps the rows of posts and
 * can run twice. A new schema adds its step here and raises SCHEMA_VERSION.
 */
function upgrade() {
	// Schema 1.
	if ( ! table_answers() ) {
		query(
			'CREATE TABLE IF NOT EXISTS {keys} (
				publication_key CHAR(29) CHARACTER SET ascii NOT NULL,
				post_id BIGINT UNSIGNED NOT NULL,
				author BIGINT UNSIGNED NOT NULL DEFAULT 0,
				was_final TINYINT NOT NULL DEFAULT 0,
				locked_at BIGINT NOT NULL DEFAULT 0,
				PRIMARY KEY (publication_key, post_id),
				KEY post_id (post_id)
			)'
		);
	}

	// Schema 2 keeps the bookmark in the table.
	delete_option( OLD_BOOKMARK_OPTION );

	rewind_bookmark();
	update_option( SCHEMA_OPTION, SCHEMA_VERSION );
}

/** Has our next request check the table and read every post again. This needs no table. */
function distrust_index() {
	delete_option( SCHEMA_OPTION );
}

/** Posts may have changed while the plugin was off. */
function on_activation( $is_network_wide ) {
	if ( $is_network_wide ) {
		on_every_site( __NAMESPACE__ . '\distrust_index' );
	} else {
		distrust_index();
	}
}

function add_table_of_deleted_site( $tables, $site_id ) {
	global $wpdb;
	$tables[] = $wpdb->get_blog_prefix( $site_id ) . TABLE;
	return $tables;
}

function uninstall() {
	query( 'DROP TABLE IF EXISTS {keys}' );
	delete_option( SCHEMA_OPTION );
	delete_option( OLD_BOOKMARK_OPTION );
}

function on_every_site( $callback ) {
	if ( ! is_multisite() ) {
		$callback();
		return;
	}
	$all_ids = array(
		'fields' => 'ids',
		'number' => 0,
	);
	foreach ( get_sites( $all_ids ) as $site_id ) {
		switch_to_blog( $site_id );
		try {
			$callback();
		} finally {
			restore_current_blog();
		}
	}
}
