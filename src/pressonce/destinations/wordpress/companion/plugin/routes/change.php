<?php
/**
 * POST changes: changes each item's post under its key's lock, if it is still as the client saw it.
 *
 * One transaction holds the post's row from the comparison until the row is saved. A person's
 * save therefore comes before it, and is seen, or after it, and wins. It ends before the publish
 * hooks, so they see all of the change, and a crash in one of them undoes none of it.
 */

namespace Pressonce;

defined( 'ABSPATH' ) || exit;

const MEMO_FIELD = 'pressonce_state';

function change( $request ) {
	return work_through(
		$request['items'],
		fn( $item ) => with_lock( $item['key'], fn() => change_if_as_seen( $item, $request['fields'] ) )
	);
}

/** Returns null if the post has changed. */
function change_if_as_seen( $item, $fields ) {
	if ( ! get_post( $item['id'] ) ) {
		return null;
	}
	if ( ! current_user_can( 'edit_post', $item['id'] ) ) {
		$refusal = new \WP_Error( 'rest_cannot_edit', 'You may not edit this post.', array( 'status' => 403 ) );
		return item_reply( rest_convert_error_to_response( $refusal ) );
	}
	$reply = with_row_held(
		$item['id'],
		fn( $commit ) => is_as_seen( $item ) ? write_change( $item, $commit ) : null
	);
	if ( ! $reply ) {
		return null;
	}
	return item_reply( $reply->is_error() ? $reply : read_post( $item['id'], $fields ) );
}

/** Only the custom fields that the client names count, as a view counter changes all the time. */
function is_as_seen( $item ) {
	$reply = read_post( $item['id'], 'id,meta,' . REST_FIELD );
	if ( $reply->is_error() ) {
		return false;
	}
	// In the form in which the client was sent them.
	$post   = json_decode( wp_json_encode( $reply->get_data() ), true );
	$stored = ( $post['meta'] ?? array() ) + ( $post[ REST_FIELD ] ?? array() );
	foreach ( $item['seen'] as $name => $value ) {
		if ( ( $stored[ $name ] ?? null ) !== $value ) {
			return false;
		}
	}
	return true;
}

/** Returns WordPress's reply. Nothing is committed if it refuses before the row is saved. */
function write_change( $item, $commit ) {
	$post   = get_post( $item['id'] );
	$route  = rest_get_route_for_post( $post );
	$finish = function () use ( $item, $commit ) {
		if ( $item['memo'] ) {
			update_post_meta( $item['id'], MEMO_FIELD, wp_slash( $item['memo'] ) );
		}
		$commit();
	};

	$failure = write_meta( $post, $item['meta'] );
	if ( $failure ) {
		return rest_convert_error_to_response( $failure );
	}
	if ( ! $item['post'] ) {
		$finish();
		return new \WP_REST_Response();
	}

	$before_row   = function ( $prepared, $request ) use ( $post ) {
		$is_ours = $post->ID === ( $prepared->ID ?? 0 );
		return $is_ours ? write_late_fields( $prepared, $request ) : $prepared;
	};
	$before_hooks = function ( $new_status, $old_status, $saved ) use ( $post, $finish ) {
		if ( $saved->ID === $post->ID ) {
			$finish();
		}
	};
	add_filter( "rest_pre_insert_$post->post_type", $before_row, PHP_INT_MAX, 2 );
	add_action( 'transition_post_status', $before_hooks, PHP_INT_MIN, 3 );

	if ( 'trash' === ( $item['post']['status'] ?? '' ) ) {
		$reply = dispatch( 'DELETE', $route, array( '_fields' => 'id' ) );
	} else {
		$reply = dispatch( 'POST', $route, array( '_fields' => 'id' ) + $item['post'] );
	}

	remove_filter( "rest_pre_insert_$post->post_type", $before_row, PHP_INT_MAX );
	remove_action( 'transition_post_status', $before_hooks, PHP_INT_MIN );
	return $reply;
}

/** Null deletes a field. Returns an error if a field that the site registered is refused. */
function write_meta( $post, $values ) {
	$registered = new \WP_REST_Post_Meta_Fields( $post->post_type );
	$in_rest    = array_intersect_key( $values, $registered->get_field_schema()['properties'] );
	store_custom_fields( $post->ID, array_diff_key( $values, $in_rest ) );
	return $registered->update_value( $in_rest, $post->ID );
}

/** Core saves these only after the hooks. By now it has checked them, and the user's rights. */
function write_late_fields( $prepared, $request ) {
	$post = get_post( $prepared->ID );
	foreach ( get_object_taxonomies( $post, 'objects' ) as $taxonomy ) {
		$name = $taxonomy->rest_base ?: $taxonomy->name;
		if ( $taxonomy->show_in_rest && isset( $request[ $name ] ) ) {
			$result = wp_set_object_terms( $post->ID, $request[ $name ], $taxonomy->name );
			if ( is_wp_error( $result ) ) {
				return $result;
			}
			// Or core would set them again, and take away the default category that a save gives.
			unset( $request[ $name ] );
		}
	}
	if ( is_object_in_taxonomy( $post->post_type, 'post_tag' ) ) {
		// Or the save would look the tags up again by name, and might find others.
		$prepared->tags_input = wp_get_post_tags( $post->ID, array( 'fields' => 'ids' ) );
	}
	if ( ! empty( $request['featured_media'] ) ) {
		set_post_thumbnail( $post, $request['featured_media'] );
	} elseif ( isset( $request['featured_media'] ) ) {
		delete_post_thumbnail( $post );
	}
	if ( isset( $request['template'] ) ) {
		update_post_meta( $post->ID, '_wp_page_template', wp_slash( $request['template'] ) );
	}
	if ( 'post' === $post->post_type && isset( $request['sticky'] ) ) {
		$request['sticky'] ? stick_post( $post->ID ) : unstick_post( $post->ID );
	}
	return write_plugin_fields( $post, $request ) ?? $prepared;
}

/** Saves the fields that other plugins add to a post, such as `acf`. Returns the first error. */
function write_plugin_fields( $post, $request ) {
	global $wp_rest_additional_fields;
	foreach ( $wp_rest_additional_fields[ $post->post_type ] ?? array() as $name => $field ) {
		if ( $field['update_callback'] && isset( $request[ $name ] ) ) {
			$result = call_user_func( $field['update_callback'], $request[ $name ], $post, $name, $request, $post->post_type );
			if ( is_wp_error( $result ) ) {
				return $result;
			}
			unset( $request[ $name ] );
		}
	}
	return null;
}

function register_change() {
	$object = array(
		'type'     => 'object',
		'required' => true,
	);
	$item   = array(
		'type'       => 'object',
		'properties' => array(
			'key'  => key_schema(),
			'id'   => array(
				'type'     => 'integer',
				'minimum'  => 1,
				'required' => true,
			),
			'seen' => $object,
			'post' => $object,
			'meta' => $object,
			'memo' => array(
				'type'     => 'string',
				'required' => true,
			),
		),
	);
	$args   = array(
		'items'  => list_schema( $item, 25 ),
		'fields' => fields_schema(),
	);
	add_route( 'changes', 'change', $args );
}

add_safe_hook( 'rest_api_init', 'register_change' );
