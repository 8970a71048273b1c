<?php
/**
 * Where a post carries a key: marker, custom field, slug, or an unfinished draft's password.
 */

namespace Pressonce;

defined( 'ABSPATH' ) || exit;

const KEY   = 'pk1[a-z2-7]{26}';
const FIELD = 'publication_key';

/** A whole <p> element. It never backtracks, so a long body costs no more than its length. */
const PARAGRAPH = '<p\b(?<attributes>[^<>]*)>(?<inner>(?:[^<]++|<(?!/?p\b))*+)</p>';

function is_key( $value ) {
	return is_string( $value ) && 1 === preg_match( '~^' . KEY . '$~D', $value );
}

/**
 * The markers in a body, as key => label. A marker is a short label and a key, alone in a
 * paragraph. It is known by its text, because sites strip classes and comments.
 */
function markers_in( $html ) {
	if ( ! is_string( $html ) || false === strpos( $html, 'pk1' ) ) {
		return array();
	}
	// A marker that is shown as code is only a quotation.
	$html = preg_replace( '~<(pre|code)[\s>].*?</\1>~is', ' code ', $html ) ?? $html;
	$html = preg_replace( '~</?(p|div|br|li|td|h\d|blockquote)\b[^<>]*>~i', "\n", $html );
	$text = html_entity_decode( preg_replace( '~<[^<>]*>~', '', $html ) );
	$text = str_replace( "\u{a0}", ' ', $text );
	// A short post's marker is wrapped in a shortcode, which keeps it out of core's excerpts.
	$text = preg_replace( '~\[/?(wp_)?caption\]~', '', $text );

	$label = '[^\s:]+(?: [^\s:]+){0,2}';
	preg_match_all( '~^\h*(' . $label . ')\h*:\h*(' . KEY . ')\s*$~m', $text, $found );
	return array_combine( $found[2], $found[1] );
}

function marked_keys( $html ) {
	return array_keys( markers_in( $html ) );
}

/**
 * Removes marker paragraphs, with their block comments.
 * `$should_remove` is given the marker's key and the attributes of its <p>.
 */
function remove_markers( $html, $should_remove ) {
	if ( ! is_string( $html ) || false === strpos( $html, 'pk1' ) ) {
		return $html;
	}
	$block_start = '(<!-- wp:paragraph [^<>]*-->\s*)?';
	$block_end   = '(?(1)\s*<!-- /wp:paragraph -->)';
	$pattern     = '~' . $block_start . PARAGRAPH . $block_end . '~';

	$replace = function ( $found ) use ( $should_remove ) {
		// With a line break in it, a paragraph may hold a person's words beside the marker.
		$keys = marked_keys( preg_replace( '~<br\b[^<>]*>|\s+~i', ' ', $found['inner'] ) );
		if ( $keys && $should_remove( $keys[0], $found['attributes'] ) ) {
			return '';
		}
		return $found[0];
	};
	return preg_replace_callback( $pattern, $replace, $html ) ?? $html;
}

/** The key of an unfinished draft, which keeps it in its password. Null for any other post. */
function staged_key( $password ) {
	if ( preg_match( '~^(' . KEY . ')\.~', (string) $password, $found ) ) {
		return $found[1];
	}
	return null;
}

/** Whether the post exists and has the key in any of those places. */
function carries_key( $post_id, $key ) {
	$post = get_post( $post_id );
	if ( ! $post || 'revision' === $post->post_type ) {
		return false;
	}
	$names = array_merge(
		array( staged_key( $post->post_password ), $post->post_name ),
		get_post_meta( $post->ID, FIELD ),
		get_post_meta( $post->ID, '_wp_old_slug' )
	);
	return in_array( $key, $names, true )
		|| in_array( $key, marked_keys( $post->post_content ), true );
}
