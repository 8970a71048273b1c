<?php
/**
 * What visitors are shown: no hidden marker anywhere, and no marker at all in a summary.
 * The stored post is never changed, so search and editors still have its marker.
 */

namespace Pressonce;

defined( 'ABSPATH' ) || exit;

/** SEO plugins cut their descriptions from the stored body, past the filters of core. */
const DESCRIPTION_FILTERS = array(
	'wpseo_metadesc',
	'wpseo_opengraph_desc',
	'wpseo_twitter_description',
	'wpseo_schema_graph',
	'rank_math/frontend/description',
	'rank_math/opengraph/facebook/og_description',
	'rank_math/opengraph/twitter/twitter_description',
	'rank_math/json_ld',
	'aioseo_description',
	'aioseo_facebook_tags',
	'aioseo_twitter_tags',
	'aioseo_schema_output',
	'jetpack_open_graph_tags',
);

function remove_hidden_markers( $html ) {
	$hidden_class = '~\bclass=["\'](?:[^"\']*\s)?pk-h[\s"\']~';
	return remove_markers( $html, fn( $key, $attributes ) => preg_match( $hidden_class, $attributes ) );
}

function filter_content( $html ) {
	// An automatic excerpt is cut from the filtered content.
	if ( doing_filter( 'get_the_excerpt' ) ) {
		return remove_markers( $html, '__return_true' );
	}
	return remove_hidden_markers( $html );
}

/** Takes the current post's markers out of plain text, or out of each text in an array. */
function filter_description( $description ) {
	$post = get_post();
	if ( ! $post ) {
		return $description;
	}
	foreach ( markers_in( $post->post_content ) as $key => $label ) {
		$pattern     = '~\s*(?:' . preg_quote( $label, '~' ) . '\s*:\s*)?' . $key . '~';
		$description = map_deep(
			$description,
			fn( $value ) => is_string( $value ) ? preg_replace( $pattern, '', $value ) : $value
		);
	}
	return $description;
}

// After blocks and automatic paragraphs, by when every marker has its <p>.
add_safe_hook( 'the_content', 'filter_content', 11 );
// The Latest Posts block prints bodies without that filter.
add_safe_hook( 'render_block_core/latest-posts', 'remove_hidden_markers' );
foreach ( DESCRIPTION_FILTERS as $pressonce_filter ) {
	add_safe_hook( $pressonce_filter, 'filter_description', PHP_INT_MAX );
}
