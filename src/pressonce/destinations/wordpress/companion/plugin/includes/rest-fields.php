<?php
/**
 * What our client gets from core's own post routes: the field pressonce_fields, and every marker.
 *
 * The field holds the custom fields that XML-RPC would let the user read and write. It exists
 * only in a request that names it, so every other caller gets core's answer unchanged. Registering
 * the key as meta would not do: that needs custom-field support, which publishes a type's other meta.
 */

namespace Pressonce;

defined( 'ABSPATH' ) || exit;

const REST_FIELD = 'pressonce_fields';
/** It is given among the custom fields, but is stored nowhere. */
const VERSION_FIELD = '_pressonce_version';

function is_from_client( $request ) {
	$wanted = wp_parse_list( $request['_fields'] ?? '' );
	return isset( $request[ REST_FIELD ] ) || in_array( REST_FIELD, $wanted, true );
}

function extend_core_for_client( $response, $handler, $request ) {
	static $is_extended = false;
	if ( $is_extended || ! is_from_client( $request ) || ! current_user_can( 'edit_posts' ) ) {
		return $response;
	}
	$is_extended = true;

	register_rest_field(
		article_types(),
		REST_FIELD,
		array(
			'get_callback'    => __NAMESPACE__ . '\read_custom_fields',
			'update_callback' => __NAMESPACE__ . '\write_custom_fields',
			'schema'          => array(
				'type'    => 'object',
				'context' => array( 'edit' ),
			),
		)
	);
	foreach ( article_types() as $type ) {
		add_safe_hook( "rest_prepare_$type", 'restore_hidden_markers', 10, 3 );
	}
	return $response;
}

function read_custom_fields( $post_data, $name, $request ) {
	$fields  = new \stdClass();
	$post_id = $post_data['id'] ?? 0;
	if ( 'edit' !== $request['context'] ) {
		return $fields;
	}
	// This is false where a type's own controller has ids that are not those of posts.
	$stored = get_post_meta( $post_id ) ?: array();
	foreach ( $stored as $field_name => $values ) {
		if ( current_user_can( 'edit_post_meta', $post_id, $field_name ) ) {
			$fields->$field_name = current( $values );
		}
	}
	if ( is_int( $post_id ) && $post_id && get_post( $post_id ) ) {
		$fields->{VERSION_FIELD} = version_of( get_post( $post_id ) );
	}
	return $fields;
}

/** A digest of the post's row, terms and cover. The time of its last save only counts seconds. */
function version_of( $post ) {
	$state = array( get_post_thumbnail_id( $post ), get_page_template_slug( $post ), is_sticky( $post->ID ) );
	foreach ( array_keys( get_class_vars( 'WP_Post' ) ) as $column ) {
		if ( ! in_array( $column, array( 'comment_count', 'filter' ), true ) ) {
			$state[] = (string) $post->$column;
		}
	}
	foreach ( get_object_taxonomies( $post ) as $taxonomy ) {
		$terms    = get_the_terms( $post, $taxonomy );
		$term_ids = is_array( $terms ) ? array_column( $terms, 'term_id' ) : array();
		sort( $term_ids );
		$state = array_merge( $state, $term_ids );
	}
	return md5( serialize( $state ) );
}

function write_custom_fields( $fields, $post, $name, $request ) {
	$is_valid = rest_validate_value_from_schema( $fields, array( 'type' => 'object' ), REST_FIELD );
	if ( is_wp_error( $is_valid ) ) {
		$is_valid->add_data( array( 'status' => 400 ) );
		return $is_valid;
	}

	$fields = rest_sanitize_object( $fields );
	// The key may come under `meta`, where core drops it unless the site has registered it.
	$key = $request['meta'][ FIELD ] ?? null;
	if ( is_key( $key ) ) {
		$fields[ FIELD ] = $key;
	}
	store_custom_fields( $post->ID, $fields );
	return true;
}

/** Null deletes a field. One that the user may not edit is left out. */
function store_custom_fields( $post_id, $fields ) {
	foreach ( $fields as $name => $value ) {
		if ( ! current_user_can( 'edit_post_meta', $post_id, $name ) ) {
			continue;
		}
		if ( null === $value ) {
			delete_post_meta( $post_id, wp_slash( $name ) );
		} else {
			update_post_meta( $post_id, wp_slash( $name ), wp_slash( $value ) );
		}
	}
}

/**
 * A client that may not edit a post reads it as rendered, which is without a hidden marker.
 * It would then take the job's post for a stranger's, and make another.
 */
function restore_hidden_markers( $response, $post, $request ) {
	$rendered = $response->data['content']['rendered'] ?? null;
	if ( null === $rendered || ! is_from_client( $request ) || post_password_required( $post ) ) {
		return $response;
	}
	$missing_keys = array_diff( marked_keys( $post->post_content ), marked_keys( $rendered ) );
	foreach ( marker_paragraphs( $post->post_content, $missing_keys ) as $paragraph ) {
		$response->data['content']['rendered'] .= "\n$paragraph";
	}
	return $response;
}

function marker_paragraphs( $html, $keys ) {
	preg_match_all( '~' . PARAGRAPH . '~', $html, $found );
	return array_filter( $found[0], fn( $paragraph ) => array_intersect( marked_keys( $paragraph ), $keys ) );
}

add_safe_hook( 'rest_request_before_callbacks', 'extend_core_for_client', 10, 3 );
