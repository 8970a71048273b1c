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

/** Returns null if the client must look at the site first. The key has a post, or may have one. */
function create_if_new( $item, $fields ) {
	if ( has_rivals( $item ) || may_repeat( $item ) ) {
		return null;
	}
	$term_ids = array();
	foreach ( $item['terms'] ?? array() as $named ) {
		$ids = term_ids( $named['taxonomy'], $named['terms'] );
		if ( null === $ids ) {
			return null;
		}
		$term_ids[ $named['taxonomy'] ] = $ids;
		$item                           = with_term_ids( $item, $named, $ids );
	}
	return item_reply( stage_and_promote( $item, $fields ) ) + array( 'terms' => $term_ids );
}

/** Puts the ids of one taxonomy's terms wherever the client would have put them. */
function with_term_ids( $item, $named, $ids ) {
	$field                   = $named['field'];
	$item['draft'][ $field ] = $ids;
	if ( isset( $item['promotion'][ $field ] ) ) {
		$item['promotion'][ $field ] = $ids;
	}
	// The memo tells a later update which terms were ours, and which a person has added.
	$memo = json_decode( $item['draft'][ REST_FIELD ][ MEMO_FIELD ] ?? '' );
	if ( isset( $memo->fields->{$named['label']} ) ) {
		$as_text = array_map( 'strval', $ids );
		sort( $as_text, SORT_STRING );
		$memo->fields->{$named['label']}[1]        = $as_text;
		$item['draft'][ REST_FIELD ][ MEMO_FIELD ] = wp_json_encode( $memo );
	}
	return $item;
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
	$post = get_post( $reply->get_data()['id'] );

	if ( is_stored_whole( $post, $item ) ) {
		// The save's own hook hides a failure of the table. A post that no rival could find
		// must not go live, so here that failure ends the request.
		index_key( $item['key'], $post );
		if ( ! has_rivals( $item, $post->ID ) && attach_uploads( $item['media'] ?? array(), $post ) ) {
			return promote( $post, $item, $fields );
		}
	}
	// The client gets the draft, and decides what becomes of it.
	return read_post( $post->ID, $fields );
}

function promote( $draft, $item, $fields ) {
	// Asked for the stored excerpt, core also renders the whole body to make an automatic one.
	$other_fields = array_diff( wp_parse_list( $fields ), array( 'excerpt.raw' ) );
	$params       = array( '_fields' => implode( ',', $other_fields ) ) + $item['promotion'];

	$reply = dispatch( 'POST', "{$item['route']}/$draft->ID", $params );
	// In REST a page has an excerpt, whether or not it supports one.
	$type        = $draft->post_type;
	$has_excerpt = in_array( $type, array( 'post', 'page' ), true ) || post_type_supports( $type, 'excerpt' );
	if ( $has_excerpt && ! $reply->is_error() ) {
		$reply->data['excerpt'] = array( 'raw' => get_post_field( 'post_excerpt', $draft->ID, 'raw' ) );
	}
	return $reply;
}

function is_stored_whole( $post, $item ) {
	$image_id = (int) ( $item['draft']['featured_media'] ?? 0 );
	return in_array( $item['key'], marked_keys( $post->post_content ), true )
		&& staged_key( $post->post_password ) === $item['key']
		&& (int) get_post_thumbnail_id( $post ) === $image_id;
}

/**
 * Attaches hidden uploads to the draft, so that they become visible only when it does.
 * Returns false if one is another post's already: which post should hold it is the client's choice.
 */
function attach_uploads( $media_ids, $draft ) {
	foreach ( $media_ids as $media_id ) {
		$media = get_post( $media_id );
		if ( ! $media || 'private' !== $media->post_status ) {
			return false;
		}
	}
	// "inherit" cannot be asked for, but an attachment gets it in place of "draft".
	$attached = array(
		'post'    => $draft->ID,
		'status'  => 'draft',
		'_fields' => 'id',
	);
	foreach ( $media_ids as $media_id ) {
		if ( dispatch( 'POST', "/wp/v2/media/$media_id", $attached )->is_error() ) {
			return false;
		}
	}
	return true;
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
			'source'    => array( 'type' => 'string' ),
			'terms'     => array(
				'type'  => 'array',
				'items' => named_terms_schema(),
			),
			'media'     => array(
				'type'  => 'array',
				'items' => array( 'type' => 'integer' ),
			),
		),
	);
	$args        = array(
		'items'  => list_schema( $item, 25 ),
		'fields' => fields_schema(),
	);
	add_route( 'posts', 'create', $args );
	add_route( 'posts', 'create', $args, V2 );
}

add_safe_hook( 'rest_api_init', 'register_create' );
