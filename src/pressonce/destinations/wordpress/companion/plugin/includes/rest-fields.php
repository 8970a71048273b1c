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
	return $fields;
}

function write_custom_fields( $fields, $post, $name, $request ) {
	$schema   = array(
		'type'                 => 'object',
		'additionalProperties' => array( 'type' => 'string' ),
	);
	$is_valid = rest_validate_value_from_schema( $fields, $schema, REST_FIELD );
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
	foreach ( $fields as $field_name => $value ) {
		if ( current_user_can( 'edit_post_meta', $post->ID, $field_name ) ) {
			update_post_meta( $post->ID, wp_slash( $field_name ), wp_slash( $value ) );
		}
	}
	return true;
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
