<?php
/**
 * Sticks a post in the write that clears its password, where core refuses `sticky`.
 * Our client sends pressonce_sticky in its place.
 */

namespace Pressonce;

defined( 'ABSPATH' ) || exit;

function prepare_to_stick( $prepared, $request ) {
	$may_stick = current_user_can( 'edit_others_posts' ) || current_user_can( 'publish_posts' );
	if ( true === $request['pressonce_sticky'] && $may_stick && ! empty( $prepared->ID ) ) {
		$stick = function ( $new_status, $old_status, $saved ) use ( $prepared ) {
			if ( $saved->ID === $prepared->ID && '' === $saved->post_password ) {
				stick_post( $saved->ID );
			}
		};
		// By then the row is saved, and no publish hook has run.
		add_action( 'transition_post_status', $stick, PHP_INT_MIN, 3 );
	}
	return $prepared;
}

add_safe_hook( 'rest_pre_insert_post', 'prepare_to_stick', 10, 2 );
