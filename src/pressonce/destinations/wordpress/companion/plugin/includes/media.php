<?php
/**
 * Core leaves a draft's images out of a stranger's media search, but counts them in X-WP-Total,
 * from which their names can be spelled out. Here they are left out of the count too.
 */

namespace Pressonce;

defined( 'ABSPATH' ) || exit;

const PUBLIC_MEDIA_ONLY = 'pressonce_public_media_only';

function mark_strangers_search( $args, $request ) {
	$is_by_name  = '' !== (string) $request['search'] || ! empty( $request['slug'] );
	$is_stranger = ! current_user_can( 'edit_posts' ) && ! current_user_can( 'read_private_posts' );
	if ( $is_by_name && $is_stranger ) {
		$args[ PUBLIC_MEDIA_ONLY ] = true;
	}
	return $args;
}

function skip_media_of_hidden_posts( $where, $query ) {
	global $wpdb;
	if ( ! $query->get( PUBLIC_MEDIA_ONLY ) ) {
		return $where;
	}
	$shown    = array_merge( get_post_stati( array( 'public' => true ) ), array( 'inherit' ) );
	$statuses = implode( "','", esc_sql( $shown ) );
	$user_id  = get_current_user_id() ?: -1;
	return "$where AND NOT EXISTS (
		SELECT 1 FROM $wpdb->posts holder WHERE holder.ID = $wpdb->posts.post_parent
		AND holder.post_status NOT IN ('$statuses') AND holder.post_author != $user_id
	)";
}

add_safe_hook( 'rest_attachment_query', 'mark_strangers_search', 10, 2 );
add_safe_hook( 'posts_where', 'skip_media_of_hidden_posts', 10, 2 );
