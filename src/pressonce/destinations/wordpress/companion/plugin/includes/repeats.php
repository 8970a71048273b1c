<?php
/**
 * Whether anything may be written for a job: its key has no post, and it repeats no other's.
 */

namespace Pressonce;

defined( 'ABSPATH' ) || exit;

/** Whether the key has any post but this one and those that the client asks us to ignore. */
function has_rivals( $item, $own_id = 0 ) {
	$post_ids = array_column( index_rows( array( $item['key'] ) ), 'post_id' );
	$ignored  = wp_parse_id_list( $item['ignored'] ?? '' );
	$lock_id  = 0;
	return (bool) array_diff( $post_ids, array( $lock_id, $own_id ), $ignored );
}

/** A client that has not looked at the site must do so, if a post has this slug, title or source. */
function may_repeat( $item ) {
	if ( empty( $item['blind'] ) ) {
		return false;
	}
	$title = (string) ( $item['draft']['title'] ?? '' );
	$slug  = (string) ( $item['promotion']['slug'] ?? '' );
	return is_recent_title( $title )
		|| is_slug_taken( sanitize_title( $slug ?: $title ) )
		|| is_recent_source( (string) ( $item['source'] ?? '' ), (string) ( $item['type'] ?? '' ) );
}

function is_recent_title( $title ) {
	global $wpdb;
	$recent = query(
		"SELECT post_title FROM $wpdb->posts FORCE INDEX (PRIMARY)
		WHERE post_type NOT IN ('revision', 'attachment') ORDER BY ID DESC LIMIT 300"
	);
	foreach ( $recent as $post ) {
		if ( may_be_one_title( html_entity_decode( $post->post_title ), html_entity_decode( $title ) ) ) {
			return true;
		}
	}
	return false;
}

/** The client compares titles by their letters, in Unicode's compatibility form and in any case. */
function may_be_one_title( $one, $other ) {
	if ( blurs_ascii_letters( $one . $other ) ) {
		return true;
	}
	if ( ascii_letters( $one ) !== ascii_letters( $other ) ) {
		return false;
	}
	if ( has_other_spelling( $one . $other ) ) {
		return true;
	}
	$letters = preg_replace( '~[^\p{L}\p{N}]~u', '', array( $one, $other ) );
	return 0 !== preg_match( "~^$letters[0]$~iu", $letters[1] );
}

/** Whether an ASCII letter may come or go in that form: by a loose accent, a ligature or its width. */
function blurs_ascii_letters( $text ) {
	$accents    = '\x{300}-\x{36f}';
	$ligatures  = '\x{fb00}-\x{fb06}';
	$full_width = '\x{ff10}-\x{ff19}\x{ff21}-\x{ff3a}\x{ff41}-\x{ff5a}';
	return 1 === preg_match( "~[A-Za-z][$accents]|[$ligatures$full_width]~u", $text );
}

function ascii_letters( $title ) {
	return preg_replace( '~[^a-z0-9]~', '', strtolower( $title ) );
}

/**
 * Whether only Unicode's tables, which PHP may lack, could tell what the text is the same as:
 * it has a loose accent, a letter such as a half-width one, or is not UTF-8.
 */
function has_other_spelling( $text ) {
	$accents = '\x{300}-\x{36f}\x{3099}\x{309a}';
	$blocks  = '\x{1100}-\x{11ff}\x{1f00}-\x{2fdf}\x{3130}-\x{33ff}\x{f900}-\x{1ffff}';
	return 0 !== preg_match( "~[$accents]|(?=[\p{L}\p{N}])[$blocks]~u", $text );
}

function is_slug_taken( $slug ) {
	global $wpdb;
	return (bool) query( "SELECT ID FROM $wpdb->posts WHERE post_name = %s LIMIT 1", $slug );
}

/** Reads the markers of the posts that the client's repeat guard would have listed. */
function is_recent_source( $source, $post_type ) {
	global $wpdb;
	$type = get_post_type_object( $post_type );
	if ( '' === $source || ! $type ) {
		return false;
	}
	$listings = array( "post_status != 'auto-draft'" );
	if ( ! current_user_can( $type->cap->edit_others_posts ) ) {
		$listings = array(
			"post_status != 'auto-draft' AND post_author = " . get_current_user_id(),
			"post_status = 'publish'",
		);
	}
	foreach ( $listings as $condition ) {
		// A marker spells the source's digest out in a class. The first release wrote it whole.
		$holders = query(
			"SELECT p.ID FROM $wpdb->posts p JOIN (
				SELECT ID FROM $wpdb->posts WHERE post_type = %s AND $condition ORDER BY ID DESC LIMIT 100
			) newest ON newest.ID = p.ID
			WHERE INSTR(CAST(p.post_content AS BINARY), %s) OR INSTR(CAST(p.post_content AS BINARY), %s)",
			$post_type,
			'pk-o-' . implode( '-', str_split( $source ) ),
			"pressonce-source-$source"
		);
		if ( $holders ) {
			return true;
		}
	}
	return false;
}
