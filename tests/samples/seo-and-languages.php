<?php
/**
 * The few behaviours of Yoast SEO, Rank Math and Polylang that the tests rely on.
 */

function add_plugin_route( $namespace, $route, $method, $callback ) {
	$endpoint = array(
		'methods'             => $method,
		'callback'            => $callback,
		'permission_callback' => fn() => current_user_can( 'edit_posts' ),
	);
	add_action( 'rest_api_init', fn() => register_rest_route( $namespace, $route, $endpoint ) );
}

/** Its fields can be added and edited but not deleted. Two of them are in REST, on posts only. */
function imitate_yoast() {
	add_plugin_route( 'yoast/v1', '/statistics', 'GET', '__return_empty_array' );
	foreach ( array( 'title', 'metadesc' ) as $name ) {
		register_post_meta( 'post', "_yoast_wpseo_$name", array( 'show_in_rest' => true, 'single' => true ) );
	}
	add_filter( 'user_has_cap', function ( $granted, $needed, $asked ) {
		$is_write = in_array( $asked[0], array( 'add_post_meta', 'edit_post_meta' ), true );
		if ( $is_write && str_starts_with( $asked[3] ?? '', '_yoast_wpseo_' ) ) {
			$granted[ $asked[0] ] = true;
		}
		return $granted;
	}, 10, 3 );
}

/** Its fields are protected, and only its own route writes them. */
function imitate_rank_math() {
	add_filter( 'is_protected_meta', fn( $is, $name ) => $is || str_starts_with( $name, 'rank_math_' ), 10, 2 );
	add_plugin_route( 'rankmath/v1', '/updateMeta', 'POST', function ( $request ) {
		foreach ( $request['meta'] as $name => $value ) {
			if ( $value ) {
				update_post_meta( $request['objectID'], $name, $value );
			} else {
				delete_post_meta( $request['objectID'], $name );
			}
		}
		return array( 'slug' => true );
	} );
}

/**
 * A request's `lang` lasts for the rest of its batch. It is given to new posts and terms, and
 * limits lists of terms. XML-RPC lists the posts of one language.
 */
function imitate_polylang() {
	$current = defined( 'XMLRPC_REQUEST' ) ? $_GET['lang'] ?? 'en' : null;
	add_action( 'init', function () {
		register_taxonomy( 'language', array( 'post', 'page' ), array( 'public' => false ) );
		register_taxonomy( 'post_translations', array( 'post', 'page' ), array( 'public' => false ) );
		// Made by the first request, as parallel saves would race to make them.
		foreach ( array( 'en', 'fr' ) as $code ) {
			term_exists( $code, 'language' ) || wp_insert_term( $code, 'language' );
		}
	} );
	add_plugin_route( 'pll/v1', '/languages', 'GET', fn() => array(
		array( 'slug' => 'en', 'locale' => 'en_US', 'is_default' => true ),
		array( 'slug' => 'fr', 'locale' => 'fr_FR', 'is_default' => false ),
	) );
	add_filter( 'rest_pre_dispatch', function ( $result, $server, $request ) use ( &$current ) {
		$current = $request['lang'] ?? $current;
		return $result;
	}, 10, 3 );
	add_action( 'save_post', function ( $id ) use ( &$current ) {
		if ( ! wp_is_post_revision( $id ) && ! wp_get_object_terms( $id, 'language' ) ) {
			wp_set_object_terms( $id, $current ?? 'en', 'language' );
		}
	} );
	add_action( 'create_post_tag', function ( $id ) use ( &$current ) {
		add_term_meta( $id, 'language', $current ?? 'en' );
	} );
	add_filter( 'get_terms_args', function ( $args, $taxonomies ) use ( &$current ) {
		$is_list = array( 'post_tag' ) === $taxonomies && empty( $args['object_ids'] );
		if ( $current && $is_list ) {
			$args['meta_query'] = array( array( 'key' => 'language', 'value' => $current ) );
		}
		return $args;
	}, 10, 2 );
	add_action( 'pre_get_posts', function ( $query ) use ( &$current ) {
		if ( defined( 'XMLRPC_REQUEST' ) && in_array( $query->get( 'post_type' ), array( 'post', 'page' ), true ) ) {
			$query->set( 'tax_query', array( array( 'taxonomy' => 'language', 'field' => 'slug', 'terms' => $current ) ) );
		}
	} );
}

/** What the database holds when a post's publish hooks fire. */
add_action( 'transition_post_status', function ( $new, $old, $post ) {
	global $wpdb;
	if ( 'publish' === $new && 'publish' !== $old ) {
		$rows = $wpdb->get_results( "SELECT * FROM $wpdb->postmeta WHERE post_id = $post->ID" );
		$seen = array_column( $rows, 'meta_value', 'meta_key' );
		if ( taxonomy_exists( 'language' ) ) {
			$seen['language'] = wp_get_object_terms( $post->ID, 'language', array( 'fields' => 'slugs' ) );
		}
		add_option( "seen_at_publish_$post->ID", wp_json_encode( $seen ), '', false );
	}
}, 10, 3 );
