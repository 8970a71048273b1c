<?php
/**
 * From the names of terms to their ids, by the rules of the client's write/term_index.py.
 *
 * Only plain cases are settled here. For a name that could mean two terms, or a term that cannot
 * be made, the answer is null. The client then goes through the names itself, and words any error.
 */

namespace Pressonce;

defined( 'ABSPATH' ) || exit;

const TOP_LEVEL = 0;

/** Each term is an id, or a name with the path that it stands for, as in Parent/Child. */
function term_ids( $taxonomy, $terms ) {
	$ids = array();
	foreach ( $terms as $term ) {
		$id = $term['id'] ?? id_of_name( $taxonomy, $term['name'] ?? '', $term['path'] ?? array() );
		if ( ! $id ) {
			return null;
		}
		$ids[] = $id;
	}
	return array_values( array_unique( $ids ) );
}

/** A top-level name comes first, then a subcategory's, then an exact slug, and last the path. */
function id_of_name( $taxonomy, $name, $path ) {
	$by_parent = ids_by_parent( $taxonomy, $name );
	if ( null === $by_parent ) {
		return null;
	}
	if ( isset( $by_parent[ TOP_LEVEL ] ) ) {
		return $by_parent[ TOP_LEVEL ];
	}
	if ( $by_parent ) {
		return 1 === count( $by_parent ) ? current( $by_parent ) : null;
	}
	foreach ( terms_where( $taxonomy, array( 'slug' => $name ) ) as $term ) {
		if ( rawurldecode( $term->slug ) === $name ) {
			return $term->term_id;
		}
	}

	$id = TOP_LEVEL;
	foreach ( $path as $part ) {
		$id = find_or_create_term( $taxonomy, $part, $id );
		if ( ! $id ) {
			return null;
		}
	}
	return $id;
}

function find_or_create_term( $taxonomy, $name, $parent ) {
	$by_parent = ids_by_parent( $taxonomy, $name );
	if ( null === $by_parent || isset( $by_parent[ $parent ] ) ) {
		return $by_parent[ $parent ] ?? null;
	}

	$route  = rest_get_route_for_taxonomy_items( $taxonomy );
	$fields = array( 'name' => htmlspecialchars( $name, ENT_NOQUOTES ) );
	if ( $parent ) {
		$fields['parent'] = $parent;
	}
	$reply = dispatch( 'POST', $route, $fields + array( '_fields' => 'id' ) );
	if ( $reply->is_error() ) {
		$error = $reply->get_data();
		return 'term_exists' === $error['code'] ? (int) $error['data']['term_id'] : null;
	}

	// Racing creates can leave twins. Everyone uses the oldest, and takes back their own.
	$own_id    = $reply->get_data()['id'];
	$oldest_id = ids_by_parent( $taxonomy, $name )[ $parent ] ?? $own_id;
	if ( $oldest_id < $own_id ) {
		dispatch( 'DELETE', "$route/$own_id", array( 'force' => true ) );
	}
	return $oldest_id;
}

/**
 * The oldest term of this name under each parent. Case and spacing do not count, and all else does:
 * "C#" is not "C++", though both want the slug "c".
 *
 * Returns null if a term looks like it and only Unicode's tables, which PHP may lack, could tell.
 */
function ids_by_parent( $taxonomy, $name ) {
	$name  = plain_name( $name );
	$alike = array_merge(
		terms_where( $taxonomy, array( 'name' => htmlspecialchars( $name, ENT_NOQUOTES ) ) ),
		terms_where( $taxonomy, array( 'slug' => $name ) )
	);
	foreach ( $alike as $term ) {
		$is_ascii = ! preg_match( '~[^ -\~]~', $name . name_of( $term ) );
		if ( ! $is_ascii && ! is_named( $term, $name ) ) {
			return null;
		}
	}

	// A category may be stored under any slug and spelling, so all are read. Tags are too many.
	$terms = is_taxonomy_hierarchical( $taxonomy ) ? terms_where( $taxonomy, array() ) : $alike;
	$ids   = array();
	foreach ( $terms as $term ) {
		if ( is_named( $term, $name ) ) {
			$ids[ $term->parent ] = min( $term->term_id, $ids[ $term->parent ] ?? PHP_INT_MAX );
		}
	}
	return $ids;
}

function is_named( $term, $name ) {
	return 1 === preg_match( '~^' . preg_quote( $name, '~' ) . '$~iuD', name_of( $term ) );
}

function name_of( $term ) {
	return plain_name( html_entity_decode( $term->name, ENT_QUOTES | ENT_HTML5 ) );
}

function plain_name( $name ) {
	return trim( (string) preg_replace( '~\s+~u', ' ', $name ) );
}

/** @throws Database_Error Because a failed read looks like "no such term", and would make a twin. */
function terms_where( $taxonomy, $conditions ) {
	global $wpdb;
	$wpdb->last_error = '';

	$all   = array(
		'taxonomy'               => $taxonomy,
		'hide_empty'             => false,
		'hierarchical'           => false,
		'orderby'                => 'none',
		'update_term_meta_cache' => false,
	);
	$terms = get_terms( $conditions + $all );
	if ( $wpdb->last_error ) {
		throw new Database_Error( $wpdb->last_error );
	}
	return is_array( $terms ) ? $terms : array();
}

/** One taxonomy's terms, with the post's field that takes them and that field's name in the memo. */
function named_terms_schema() {
	$text = array( 'type' => 'string' );
	$term = array(
		'type'       => 'object',
		'properties' => array(
			'id'   => array( 'type' => 'integer' ),
			'name' => $text,
			'path' => array(
				'type'  => 'array',
				'items' => $text,
			),
		),
	);
	return array(
		'type'       => 'object',
		'required'   => array( 'taxonomy', 'field', 'label', 'terms' ),
		'properties' => array(
			'taxonomy' => $text + array( 'enum' => array_values( get_taxonomies( array( 'show_in_rest' => true ) ) ) ),
			'field'    => $text,
			'label'    => $text,
			'terms'    => array(
				'type'  => 'array',
				'items' => $term,
			),
		),
	);
}
