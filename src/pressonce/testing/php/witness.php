<?php
// Writes down every change of status as the site's own hooks see it, so tests need not trust the client.
add_action(
	'transition_post_status',
	function ( $new, $old, $post ) {
		global $wpdb;
		if ( 'revision' === $post->post_type || 'auto-draft' === $new ) {
			return;
		}
		$seen = 'publish' !== $new ? null : array(
			'terms' => wp_list_pluck( array_merge( get_the_category( $post->ID ), get_the_tags( $post->ID ) ?: array() ), 'name' ),
			'meta'  => (object) get_post_meta( $post->ID ),
			'post'  => array(
				'parent'         => $post->post_parent,
				'menu_order'     => $post->menu_order,
				'sticky'         => is_sticky( $post->ID ),
				'comment_status' => $post->comment_status,
				'template'       => get_page_template_slug( $post ),
				'terms'          => wp_list_pluck( wp_get_object_terms( $post->ID, get_object_taxonomies( $post ) ), 'name' ),
			),
		);
		$wpdb->query(
			$wpdb->prepare(
				'INSERT INTO witness (post_id, old_status, new_status, post_key, seen) VALUES (%d, %s, %s, %s, %s)',
				$post->ID,
				'auto-draft' === $old ? 'new' : $old,
				$new,
				preg_match_all( '/pk1[a-z2-7]{26}/', $post->post_content, $keys ) ? end( $keys[0] ) : '',
				wp_json_encode( $seen )
			)
		);
	},
	1,
	3
);
add_filter( 'pre_wp_mail', '__return_false' );
add_filter( 'pre_http_request', fn() => new WP_Error( 'offline', 'Outbound calls are off.' ) );
