<?php
// Makes one of each thing that core's routes show. Returns their ids by route, and an admin's cookies.
$post = wp_insert_post( array( 'post_title' => 'A post', 'post_content' => 'One', 'post_status' => 'publish', 'post_date' => '2020-01-01 00:00:00' ) );
wp_update_post( array( 'ID' => $post, 'post_content' => 'Two', 'tags_input' => array( 'A tag' ) ) );
add_post_meta( $post, 'colour', 'red' );
$make = fn( $type ) => wp_insert_post( array( 'post_type' => $type, 'post_title' => $type, 'post_status' => 'publish' ) );

$expires = time() + HOUR_IN_SECONDS;
$session = WP_Session_Tokens::get_instance( 1 )->create( $expires );
// A cookie's name depends on the site's address, which is the same here as in a web request.
return array(
	'cookies' => array(
		AUTH_COOKIE      => wp_generate_auth_cookie( 1, $expires, 'auth', $session ),
		LOGGED_IN_COOKIE => wp_generate_auth_cookie( 1, $expires, 'logged_in', $session ),
	),
	'ids'     => array(
		'posts'      => $post,
		'revisions'  => key( wp_get_post_revisions( $post ) ),
		'pages'      => $make( 'page' ),
		'blocks'     => $make( 'wp_block' ),
		'navigation' => $make( 'wp_navigation' ),
		'media'      => wp_insert_attachment( array( 'post_title' => 'A file', 'post_mime_type' => 'text/plain' ), 'a.txt' ),
		'comments'   => wp_insert_comment( array( 'comment_post_ID' => $post, 'comment_content' => 'Hello', 'comment_author_email' => 'a@example.test' ) ),
		'tags'       => get_the_tags( $post )[0]->term_id,
		'menus'      => wp_create_nav_menu( 'A menu' ),

		'global-styles'  => WP_Theme_JSON_Resolver::get_user_global_styles_post_id(),
		'templates'      => get_stylesheet() . '//single',
		'template-parts' => get_stylesheet() . '//header',
		'themes'         => get_stylesheet(),
		'types'          => 'post',
		'statuses'       => 'publish',
		'taxonomies'     => 'category',
	),
);
