<?php
/**
 * POST posts: creates each item's post under its key's lock, unless the key has one already.
 */

namespace Pressonce;

defined( 'ABSPATH' ) || exit;

function create( $request ) {
	// A plain create makes no revision either.
	add_filter( 'wp_revisions_to_keep', '__return_zero', 99 );
	return work_through(
		$request['items'],
		fn( $item ) => with_lock( $item['key'], fn() => create_if_new( $item, $request['fields'] ) )
	);
}

/** Returns null if the key has a post, or may have one. */
function create_if_new( $item, $fields ) {
	if ( has_rivals( $item ) || may_repeat( $item ) ) {
		return null;
	}
	return item_reply( stage_and_promote( $item, $fields ) );
}

/** Whether the key has any post but this one and those that the client asks us to ignore. */
function has_rivals( $item, $own_id = 0 ) {
	$post_ids = array_column( index_rows( array( $item['key'] ) ), 'post_id' );
	$ignored  = wp_parse_id_list( $item['ignored'] ?? '' );
	$lock_id  = 0;
	return (bool) array_diff( $post_ids, array( $lock_id, $own_id ), $ignored );
}

/** A client that has not looked at the site must do so, if a post has this slug or title. */
function may_repeat( $item ) {
	global $wpdb;
	if ( empty( $item['blind'] ) ) {
		return false;
	}
	$title  = (string) ( $item['draft']['title'] ?? '' );
	$recent = query(
		"SELECT post_title FROM $wpdb->posts FORCE INDEX (PRIMARY)
		WHERE post_type NOT IN ('revision', 'attachment') ORDER BY ID DESC LIMIT 300"
	);
	$wanted = rough_title( $title );
	foreach ( $recent as $post ) {
		if ( rough_title( $post->post_title ) === $wanted ) {
			return true;
		}
	}
	$given_slug = $item['promotion']['slug'] ?? '';
	$slug       = sanitize_title( $given_slug ?: $title );
	return (bool) query( "SELECT ID FROM $wpdb->posts WHERE post_name = %s LIMIT 1", $slug );
}

function rough_title( $title ) {
	return preg_replace( '~[^a-z0-9]~', '', strtolower( html_entity_decode( $title ) ) );
}

/**
 * A draft comes first, as it does from a client without the plugin. Publish hooks then see terms,
 * image and fields; such a client and this one see each other; and a crash leaves only a draft,
 * which any retry can finish.
 */
function stage_and_promote( $item, $fields ) {
	$draft            = $item['draft'];
	$draft['status']  = 'draft';
	$draft['_fields'] = 'id';

	$reply = dispatch( 'POST', $item['route'], $draft );
	if ( $reply->is_error() ) {
		return $reply;
	}
	$post  = get_post( $reply->get_data()['id'] );
	$route = "{$item['route']}/$post->ID";

	if ( is_stored_whole( $post, $item ) ) {
		// The save's own hook hides a failure of the table. A post that no rival could find
		// must not go live, so here that failure ends the request.
		index_key( $item['key'], $post );
		if ( ! has_rivals( $item, $post->ID ) ) {
			return dispatch( 'POST', $route, array( '_fields' => $fields ) + $item['promotion'] );
		}
	}
	// The client gets the draft, and decides what becomes of it.
	return read_post( $post->ID, $fields );
}

function is_stored_whole( $post, $item ) {
	$image_id = (int) ( $item['draft']['featured_media'] ?? 0 );
	return in_array( $item['key'], marked_keys( $post->post_content ), true )
		&& staged_key( $post->post_password ) === $item['key']
		&& (int) get_post_thumbnail_id( $post ) === $image_id;
}

function register_create() {
	$post_fields = array(
		'type'     => 'object',
		'required' => true,
	);
	$route       = array(
		'type'     => 'string',
		'required' => true,
		'enum'     => array_map( 'rest_get_route_for_post_type_items', article_types() ),
	);
	$item        = array(
		'type'       => 'object',
		'properties' => array(
			'key'       => key_schema(),
			'route'     => $route,
			'draft'     => $post_fields,
			'promotion' => $post_fields,
		),
	);
	$args        = array(
		'items'  => list_schema( $item, 25 ),
		'fields' => fields_schema(),
	);
	add_route( 'posts', 'create', $args );
}

add_safe_hook( 'rest_api_init', 'register_create' );
