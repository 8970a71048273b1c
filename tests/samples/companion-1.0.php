<?php
/**
 * Plugin Name: pressonce companion
 * Description: One job, one post. Indexes publication keys, and creates a post only if its key has none.
 * Version: 1.0
 * Requires at least: 5.9
 * Requires PHP: 7.4
 * License: MIT
 *
 * The table has a row for each post that ever carried a key, so it outlives markers and posts.
 * A row with post_id 0 is the key's lock: the primary key lets only one request insert it.
 * Posts are read and written through WordPress's own REST controllers, which check the user's rights.
 */

namespace Pressonce;

defined( 'ABSPATH' ) || exit;

const KEY          = 'pk1[a-z2-7]{26}';
const FIELD        = 'publication_key';
const CURSOR       = 'pressonce_indexed_to';
const LOCK_SECONDS = 60; // Only matters when PHP dies too hard to run its shutdown functions.

/** Runs a statement, with {keys} for the table's name. A lookup that fails must never pass for "none". */
function query( $sql, ...$values ) {
	global $wpdb;
	$sql  = str_replace( '{keys}', $wpdb->prefix . 'pressonce_keys', $sql );
	$done = $wpdb->query( $values ? $wpdb->prepare( $sql, $values ) : $sql );
	if ( false === $done ) {
		throw new \RuntimeException( 'pressonce companion: ' . $wpdb->last_error );
	}
	return 0 === strpos( $sql, 'SELECT' ) ? $wpdb->last_result : $done;
}

function set_up() {
	query(
		'CREATE TABLE IF NOT EXISTS {keys} (
			publication_key CHAR(29) CHARACTER SET ascii NOT NULL,
			post_id BIGINT UNSIGNED NOT NULL,
			author BIGINT UNSIGNED NOT NULL DEFAULT 0,
			was_final TINYINT NOT NULL DEFAULT 0,
			locked_at BIGINT NOT NULL DEFAULT 0,
			PRIMARY KEY (publication_key, post_id), KEY (post_id))'
	);
	update_option( CURSOR, '0' );
}

// Indexing.

/** The keys of the markers in a body: a short label and a key, alone in a paragraph. */
function marked_keys( $html ) {
	if ( false === strpos( $html, 'pk1' ) ) {
		return array();
	}
	$html = preg_replace( '~<(pre|code)[\s>].*?</\1>~is', ' code ', $html ) ?? $html;
	$html = preg_replace( '~</?(p|div|br|li|td|h\d|blockquote)\b[^<>]*>~i', "\n", $html );
	$text = str_replace( "\u{a0}", ' ', html_entity_decode( preg_replace( '~<[^<>]*>~', '', $html ) ) );
	preg_match_all( '~^\h*[^\s:]+(?: [^\s:]+){0,2}\h*:\h*(' . KEY . ')\s*$~m', $text, $found );
	return $found[1];
}

/** The key of an unfinished draft, which keeps it in its password. */
function staged_key( $password ) {
	return preg_match( '~^(' . KEY . ')\.~', $password, $found ) ? $found[1] : null;
}

function index_post( $post, $more_keys = array() ) {
	if ( ! $post || in_array( $post->post_type, array( 'revision', 'attachment' ), true ) ) {
		return;
	}
	$staged = staged_key( $post->post_password );
	$keys   = array_merge( marked_keys( $post->post_content ), (array) $staged, $more_keys );
	$final  = ! $staged && 'auto-draft' !== $post->post_status;
	foreach ( preg_grep( '~^' . KEY . '$~D', array_unique( $keys ) ) as $key ) {
		query(
			'INSERT INTO {keys} (publication_key, post_id, author, was_final) VALUES (%s, %d, %d, %d)
			ON DUPLICATE KEY UPDATE was_final = GREATEST(was_final, VALUES(was_final))',
			$key,
			$post->ID,
			$post->post_author,
			$final
		);
	}
}

/** Indexes posts that were made while the plugin was off. False if it needs another request to finish. */
function catch_up() {
	global $wpdb;
	$newest  = (int) query( "SELECT MAX(ID) AS id FROM $wpdb->posts" )[0]->id;
	$stop_at = time() + 10;
	for ( $from = (int) get_option( CURSOR ); $from < $newest; $from = $to ) {
		if ( time() > $stop_at ) {
			return false;
		}
		$to    = min( $from + 500, $newest );
		$posts = query(
			"SELECT p.*, m.meta_value FROM $wpdb->posts p
			LEFT JOIN $wpdb->postmeta m ON m.post_id = p.ID AND m.meta_key = %s
			WHERE p.ID > %d AND p.ID <= %d AND p.post_type != 'revision'
			AND NOT EXISTS (SELECT 1 FROM {keys} k WHERE k.post_id = p.ID)
			AND (m.meta_id OR p.post_password != '' OR LOCATE('pk1', CAST(p.post_content AS BINARY)))",
			FIELD,
			$from,
			$to
		);
		foreach ( $posts as $post ) {
			index_post( $post, (array) $post->meta_value );
		}
		update_option( CURSOR, (string) $to );
	}
	return true;
}

// Clones.

function belongs_to_another( $key, $post_id ) {
	global $wpdb;
	if ( $post_id && staged_key( get_post_field( 'post_password', $post_id, 'raw' ) ) === $key ) {
		return false;
	}
	$sql     = "SELECT post_id, was_final FROM {keys} JOIN $wpdb->posts ON ID = post_id WHERE publication_key = %s";
	$holders = array_column( query( $sql, $key ), 'was_final', 'post_id' );
	return ! isset( $holders[ $post_id ] ) && array_filter( $holders );
}

function unmark_clone( $data, $given ) {
	if ( 'revision' === $data['post_type'] || staged_key( $data['post_password'] ) ) {
		return $data;
	}
	$html = wp_unslash( $data['post_content'] );
	foreach ( marked_keys( $html ) as $key ) {
		if ( belongs_to_another( $key, (int) ( $given['ID'] ?? 0 ) ) ) {
			$marker = "(<!-- wp:paragraph [^<>]*-->\s*)?<p\b[^<>]*>(<small>)?[^<>]*$key(</small>)?</p>(?(1)\s*<!-- /wp:paragraph -->)";
			$html   = str_replace( $key, '', preg_replace( "~$marker~", '', $html ) ?? $html );
		}
	}
	return array( 'post_content' => wp_slash( $html ) ) + $data;
}

function keep_key_from_clone( $verdict, $post_id, $name, $value ) {
	$is_key = in_array( $name, array( FIELD, '_wp_old_slug' ), true ) && is_string( $value ) && preg_match( '~^' . KEY . '$~D', $value );
	return $is_key && belongs_to_another( $value, $post_id ) ? false : $verdict;
}

// The API.

function dispatch( $method, $route, $params ) {
	$request = new \WP_REST_Request( $method, $route );
	'GET' === $method ? $request->set_query_params( $params ) : $request->set_body_params( $params );
	return rest_do_request( $request );
}

/** Lock and posts in one statement, so that a create is seen either as running or as over. */
function index_rows( $keys ) {
	global $wpdb;
	return query(
		"SELECT k.*, p.ID FROM {keys} k LEFT JOIN $wpdb->posts p ON p.ID = k.post_id AND p.post_status != 'auto-draft'
		WHERE k.publication_key IN (" . implode( ',', array_fill( 0, count( $keys ), '%s' ) ) . ')
		AND (p.ID OR k.was_final OR k.locked_at > UNIX_TIMESTAMP() - %d)',
		...array_merge( $keys, array( LOCK_SECONDS ) )
	);
}

function lookup( $request ) {
	if ( ! catch_up() ) {
		return new \WP_REST_Response( 'Still indexing.', 503, array( 'Retry-After' => 1 ) );
	}
	$found = array_fill_keys( $request['keys'], array( 'posts' => array(), 'deleted' => array(), 'hidden' => 0, 'busy' => false ) );
	$rows  = index_rows( $request['keys'] );
	_prime_post_caches( array_filter( array_column( $rows, 'ID' ) ) );
	foreach ( $rows as $row ) {
		$entry = &$found[ $row->publication_key ];
		if ( ! $row->post_id ) {
			$entry['busy'] = true;
		} elseif ( ! $row->ID ) {
			$entry['deleted'][] = (int) $row->post_id;
		} elseif ( get_post( $row->ID ) ) {
			$may_edit = current_user_can( 'edit_post', $row->ID );
			$fields   = $may_edit ? $request['fields'] : str_replace( '.raw', '.rendered', $request['fields'] );
			$reply    = dispatch( 'GET', rest_get_route_for_post( $row->ID ) ?: '/none', array( 'context' => $may_edit ? 'edit' : 'view', '_fields' => $fields ) );
			$reply->is_error() ? $entry['hidden']++ : $entry['posts'][] = $reply->get_data();
		}
		unset( $entry );
	}
	foreach ( $found as $key => $entry ) {
		if ( array_filter( $entry['posts'], fn( $post ) => ! staged_key( $post['password'] ?? '' ) ) ) {
			$found[ $key ]['deleted'] = array(); // Someone deleted a duplicate and kept this one.
		}
	}
	return $found;
}

function create( $request ) {
	if ( ! catch_up() ) {
		return new \WP_REST_Response( 'Still indexing.', 503, array( 'Retry-After' => 1 ) );
	}
	$locked = null;
	$unlock = function () use ( &$locked ) {
		$locked && query( 'DELETE FROM {keys} WHERE publication_key = %s AND post_id = 0', $locked );
		$locked = null;
	};
	register_shutdown_function( $unlock );
	add_filter( 'wp_php_error_message', fn( $message ) => $unlock() ?: $message ); // WordPress may exit first.
	add_filter( 'wp_revisions_to_keep', '__return_zero', 99 ); // A plain create makes none either.
	wp_defer_term_counting( true );
	register_shutdown_function( 'wp_defer_term_counting', false );
	$replies = array();
	foreach ( $request['items'] as $item ) {
		$is_ours = query(
			'INSERT INTO {keys} (publication_key, post_id, locked_at) VALUES (%s, 0, UNIX_TIMESTAMP())
			ON DUPLICATE KEY UPDATE locked_at = IF(locked_at > UNIX_TIMESTAMP() - %d, locked_at, UNIX_TIMESTAMP())',
			$item['key'],
			LOCK_SECONDS
		);
		$locked    = $is_ours ? $item['key'] : null;
		$replies[] = $is_ours && ! rivals( $item ) && ! may_repeat( $item ) ? create_one( $item, $request['fields'] ) : array( 'taken' => true );
		$unlock();
	}
	wp_defer_term_counting( false );
	return $replies;
}

function rivals( $item, $own_id = 0 ) {
	return array_diff( array_column( index_rows( array( $item['key'] ) ), 'post_id' ), array( 0, $own_id ), wp_parse_id_list( $item['ignored'] ?? '' ) );
}

/** A client that has not looked at the site is sent back to do so, if a post has this slug or roughly this title. */
function may_repeat( $item ) {
	global $wpdb;
	if ( empty( $item['blind'] ) ) {
		return false;
	}
	$title  = (string) ( $item['draft']['title'] ?? '' );
	$slug   = sanitize_title( ( $item['promotion']['slug'] ?? '' ) ?: $title );
	$rough  = fn( $text ) => preg_replace( '~[^a-z0-9]~', '', strtolower( html_entity_decode( $text ) ) );
	$recent = query( "SELECT post_title FROM $wpdb->posts FORCE INDEX (PRIMARY) WHERE post_type NOT IN ('revision', 'attachment') ORDER BY ID DESC LIMIT 300" );
	return in_array( $rough( $title ), array_map( $rough, array_column( $recent, 'post_title' ) ), true )
		|| query( "SELECT ID FROM $wpdb->posts WHERE post_name = %s LIMIT 1", $slug );
}

/**
 * A draft first, as a client without the plugin makes one: publish hooks then see terms, image and fields,
 * such a client and this one see each other, and a crash leaves only a draft that any retry can finish.
 */
function create_one( $item, $fields ) {
	$draft = array( 'status' => 'draft' ) + $item['draft'];
	$reply = dispatch( 'POST', $item['route'], array( '_fields' => 'id' ) + $draft );
	if ( ! $reply->is_error() ) {
		$post     = get_post( $reply->get_data()['id'] );
		$is_whole = in_array( $item['key'], marked_keys( $post->post_content ), true )
			&& staged_key( $post->post_password ) === $item['key']
			&& (int) get_post_thumbnail_id( $post ) === (int) ( $draft['featured_media'] ?? 0 );
		$reply    = $is_whole && ! rivals( $item, $post->ID )
			? dispatch( 'POST', "{$item['route']}/$post->ID", array( '_fields' => $fields ) + $item['promotion'] )
			: dispatch( 'GET', "{$item['route']}/$post->ID", array( '_fields' => $fields, 'context' => 'edit' ) );
	}
	return $reply->is_error() ? array( 'error' => $reply->get_data(), 'status' => $reply->get_status() ) : array( 'post' => $reply->get_data() );
}

/** Forgets deleted posts, so that their jobs can be published again. */
function forget( $request ) {
	foreach ( index_rows( $request['keys'] ) as $row ) {
		if ( $row->post_id && ! $row->ID && ( get_current_user_id() === (int) $row->author || current_user_can( 'edit_others_posts' ) ) ) {
			query( 'DELETE FROM {keys} WHERE publication_key = %s AND post_id = %d', $row->publication_key, $row->post_id );
		}
	}
	return array( 'done' => true );
}

/** The custom fields that XML-RPC would let this user read and write. */
function custom_fields_field() {
	return array(
		'schema'          => array( 'type' => 'object', 'context' => array( 'edit' ), 'additionalProperties' => array( 'type' => 'string' ) ),
		'get_callback'    => function ( $post, $name, $request ) {
			$all = 'edit' === $request['context'] ? get_post_meta( $post['id'] ) : array();
			$own = array_filter( $all, fn( $field ) => current_user_can( 'edit_post_meta', $post['id'], $field ), ARRAY_FILTER_USE_KEY );
			return (object) array_map( 'current', $own );
		},
		'update_callback' => function ( $fields, $post ) {
			foreach ( $fields as $name => $value ) {
				current_user_can( 'edit_post_meta', $post->ID, $name ) && update_post_meta( $post->ID, wp_slash( $name ), wp_slash( $value ) );
			}
		},
	);
}

function register_api() {
	$types = array_diff( get_post_types( array( 'show_in_rest' => true ) ), array( 'attachment' ) );
	foreach ( $types as $type ) {
		add_post_type_support( $type, 'custom-fields' );
	}
	register_post_meta( '', FIELD, array( 'single' => true, 'show_in_rest' => array( 'schema' => array( 'context' => array( 'edit' ) ) ) ) );
	register_rest_field( $types, 'pressonce_fields', custom_fields_field() );

	$key    = array( 'type' => 'string', 'pattern' => '^' . KEY . '$', 'required' => true );
	$object = array( 'type' => 'object', 'required' => true );
	$route  = array( 'type' => 'string', 'required' => true, 'enum' => array_values( array_map( 'rest_get_route_for_post_type_items', $types ) ) );
	$list   = array( 'type' => 'array', 'required' => true, 'minItems' => 1 );
	$keys   = array( 'keys' => $list + array( 'maxItems' => 1000, 'items' => $key ) );
	$item   = array( 'type' => 'object', 'properties' => array( 'key' => $key, 'route' => $route, 'draft' => $object, 'promotion' => $object ) );
	$fields = array( 'fields' => array( 'type' => 'string', 'default' => 'id' ) );
	$routes = array(
		'lookup' => array( 'lookup', $keys + $fields ),
		'posts'  => array( 'create', array( 'items' => $list + array( 'maxItems' => 25, 'items' => $item ) ) + $fields ),
		'forget' => array( 'forget', $keys ),
	);
	foreach ( $routes as $path => list( $callback, $args ) ) {
		register_rest_route(
			'pressonce/v1',
			$path,
			array(
				'methods'             => 'POST',
				'callback'            => __NAMESPACE__ . "\\$callback",
				'permission_callback' => fn() => current_user_can( 'edit_posts' ),
				'args'                => $args,
				'show_in_index'       => false,
			)
		);
	}
}

// Activation starts the index over, as posts may have changed while the plugin was off.
register_activation_hook( __FILE__, __NAMESPACE__ . '\set_up' );
add_action( 'init', fn() => false === get_option( CURSOR ) && set_up(), 0 );
add_action( 'rest_api_init', __NAMESPACE__ . '\register_api' );
add_filter( 'wp_insert_post_data', __NAMESPACE__ . '\unmark_clone', 10, 2 );
add_filter( 'add_post_metadata', __NAMESPACE__ . '\keep_key_from_clone', 10, 4 );
add_action( 'added_post_meta', fn( $id, $post_id, $name, $value ) => FIELD === $name && index_post( get_post( $post_id ), array( "$value" ) ), 10, 4 );
// Ahead of every publish hook, any of which may crash.
add_action( 'transition_post_status', fn( $new, $old, $post ) => index_post( $post, $new === 'trash' ? array() : (array) get_post_meta( $post->ID, FIELD, true ) ), -100, 3 );
