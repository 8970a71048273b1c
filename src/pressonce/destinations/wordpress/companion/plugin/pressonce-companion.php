<?php
/**
 * Plugin Name: pressonce companion
 * Description: One job, one post. Indexes publication keys, creates a post only if its key has none, and changes one only if nobody else just has. Deleting this plugin erases its index: posts stay, but the site forgets which ones were deleted for good, so their jobs could be published again. Deactivating erases nothing.
 * Version: 1.3
 * Requires at least: 5.9
 * Requires PHP: 7.4
 * License: MIT
 *
 * Two rules hold in every file:
 * - In a request that is not ours, nothing may fail or print. Hooks go through `add_safe_hook`.
 * - In our own routes, a failure must never pass for "no such post". They go through `add_route`.
 */

namespace Pressonce;

defined( 'ABSPATH' ) || exit;

// With a second copy already loaded, declaring its functions again would take the site down.
if ( defined( 'Pressonce\KEY' ) ) {
	return;
}

const PLUGIN_FILE = __FILE__;

require_once __DIR__ . '/includes/hooks.php';
require_once __DIR__ . '/includes/keys.php';
require_once __DIR__ . '/includes/table.php';
require_once __DIR__ . '/includes/schema.php';
require_once __DIR__ . '/includes/indexing.php';
require_once __DIR__ . '/includes/catch-up.php';
require_once __DIR__ . '/includes/lock.php';
require_once __DIR__ . '/includes/transaction.php';
require_once __DIR__ . '/includes/repeats.php';
require_once __DIR__ . '/includes/terms.php';
require_once __DIR__ . '/includes/media.php';
require_once __DIR__ . '/includes/clones.php';
require_once __DIR__ . '/includes/display.php';
require_once __DIR__ . '/includes/rest.php';
require_once __DIR__ . '/includes/rest-fields.php';
require_once __DIR__ . '/includes/sticky.php';

require_once __DIR__ . '/routes/about.php';
require_once __DIR__ . '/routes/lookup.php';
require_once __DIR__ . '/routes/create.php';
require_once __DIR__ . '/routes/upload.php';
require_once __DIR__ . '/routes/change.php';
require_once __DIR__ . '/routes/forget.php';

add_safe_hook( 'activate_' . plugin_basename( PLUGIN_FILE ), 'on_activation' );
add_safe_hook( 'wpmu_drop_tables', 'add_table_of_deleted_site', 10, 2 );
