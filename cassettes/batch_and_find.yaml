interactions:
- request:
    body: ''
    headers:
      accept:
      - '*/*'
      accept-encoding:
      - gzip, deflate
      cache-control:
      - no-cache
      connection:
      - close
      user-agent:
      - pressonce
    method: GET
    uri: http://127.0.0.1:8080/?rest_route=%2F&_fields=url%2Chome%2Cnamespaces%2Cauthentication&_pressonce=777777777777
  response:
    body:
      string: '{"url":"http:\/\/127.0.0.1:8080","home":"http:\/\/127.0.0.1:8080","namespaces":["oembed\/1.0","wp\/v2","wp-site-health\/v1","wp-block-editor\/v1"],"authentication":{"application-passwords":{"endpoints":{"authorization":"http:\/\/127.0.0.1:8080\/wp-admin\/authorize-application.php"}}},"_links":{"help":[{"href":"https:\/\/developer.wordpress.org\/rest-api\/"}]}}'
    headers:
      access-control-allow-headers:
      - Authorization, X-WP-Nonce, Content-Disposition, Content-MD5, Content-Type
      access-control-expose-headers:
      - X-WP-Total, X-WP-TotalPages, Link
      allow:
      - GET
      connection:
      - close
      content-type:
      - application/json; charset=UTF-8
      date:
      - Fri, 08 Jan 2027 11:40:26 GMT
      host:
      - 127.0.0.1:8080
      link:
      - <http://127.0.0.1:8080/wp-json/>; rel="https://api.w.org/"
      vary:
      - Origin
      x-content-type-options:
      - nosniff
      x-powered-by:
      - PHP/8.2.37
      x-robots-tag:
      - noindex
    http_version: HTTP/1.1
    status:
      code: 200
      message: OK
- request:
    body: ''
    headers:
      accept:
      - '*/*'
      accept-encoding:
      - gzip, deflate
      cache-control:
      - no-cache
      connection:
      - keep-alive
      user-agent:
      - pressonce
    method: GET
    uri: http://127.0.0.1:8080/?rest_route=%2Fwp%2Fv2%2Ftypes&context=edit&_pressonce=777777777777
  response:
    body:
      string: '{"post":{"capabilities":{"edit_post":"edit_post","read_post":"read_post","delete_post":"delete_post","edit_posts":"edit_posts","edit_others_posts":"edit_others_posts","delete_posts":"delete_posts","publish_posts":"publish_posts","read_private_posts":"read_private_posts","read":"read","delete_private_posts":"delete_private_posts","delete_published_posts":"delete_published_posts","delete_others_posts":"delete_others_posts","edit_private_posts":"edit_private_posts","edit_published_posts":"edit_published_posts","create_posts":"edit_posts"},"description":"","hierarchical":false,"has_archive":false,"visibility":{"show_in_nav_menus":true,"show_ui":true},"viewable":true,"labels":{"name":"Posts","singular_name":"Post","add_new":"Add
        New","add_new_item":"Add New Post","edit_item":"Edit Post","new_item":"New
        Post","view_item":"View Post","view_items":"View Posts","search_items":"Search
        Posts","not_found":"No posts found.","not_found_in_trash":"No posts found
        in Trash.","parent_item_colon":null,"all_items":"All Posts","archives":"Post
        Archives","attributes":"Post Attributes","insert_into_item":"Insert into post","uploaded_to_this_item":"Uploaded
        to this post","featured_image":"Featured image","set_featured_image":"Set
        featured image","remove_featured_image":"Remove featured image","use_featured_image":"Use
        as featured image","filter_items_list":"Filter posts list","filter_by_date":"Filter
        by date","items_list_navigation":"Posts list navigation","items_list":"Posts
        list","item_published":"Post published.","item_published_privately":"Post
        published privately.","item_reverted_to_draft":"Post reverted to draft.","item_scheduled":"Post
        scheduled.","item_updated":"Post updated.","item_link":"Post Link","item_link_description":"A
        link to a post.","menu_name":"Posts","name_admin_bar":"Post"},"name":"Posts","slug":"post","icon":"dashicons-admin-post","supports":{"title":true,"editor":true,"author":true,"thumbnail":true,"excerpt":true,"trackbacks":true,"custom-fields":true,"comments":true,"revisions":true,"post-formats":true},"taxonomies":["category","post_tag"],"rest_base":"posts","rest_namespace":"wp\/v2","_links":{"collection":[{"href":"http:\/\/127.0.0.1:8080\/wp-json\/wp\/v2\/types"}],"wp:items":[{"href":"http:\/\/127.0.0.1:8080\/wp-json\/wp\/v2\/posts"}],"curies":[{"name":"wp","href":"https:\/\/api.w.org\/{rel}","templated":true}]}},"page":{"capabilities":{"edit_post":"edit_page","read_post":"read_page","delete_post":"delete_page","edit_posts":"edit_pages","edit_others_posts":"edit_others_pages","delete_posts":"delete_pages","publish_posts":"publish_pages","read_private_posts":"read_private_pages","read":"read","delete_private_posts":"delete_private_pages","delete_published_posts":"delete_published_pages","delete_others_posts":"delete_others_pages","edit_private_posts":"edit_private_pages","edit_published_posts":"edit_published_pages","create_posts":"edit_pages"},"description":"","hierarchical":true,"has_archive":false,"visibility":{"show_in_nav_menus":true,"show_ui":true},"viewable":true,"labels":{"name":"Pages","singular_name":"Page","add_new":"Add
        New","add_new_item":"Add New Page","edit_item":"Edit Page","new_item":"New
        Page","view_item":"View Page","view_items":"View Pages","search_items":"Search
        Pages","not_found":"No pages found.","not_found_in_trash":"No pages found
        in Trash.","parent_item_colon":"Parent Page:","all_items":"All Pages","archives":"Page
        Archives","attributes":"Page Attributes","insert_into_item":"Insert into page","uploaded_to_this_item":"Uploaded
        to this page","featured_image":"Featured image","set_featured_image":"Set
        featured image","remove_featured_image":"Remove featured image","use_featured_image":"Use
        as featured image","filter_items_list":"Filter pages list","filter_by_date":"Filter
        by date","items_list_navigation":"Pages list navigation","items_list":"Pages
        list","item_published":"Page published.","item_published_privately":"Page
        published privately.","item_reverted_to_draft":"Page reverted to draft.","item_scheduled":"Page
        scheduled.","item_updated":"Page updated.","item_link":"Page Link","item_link_description":"A
        link to a page.","menu_name":"Pages","name_admin_bar":"Page"},"name":"Pages","slug":"page","icon":"dashicons-admin-page","supports":{"title":true,"editor":true,"author":true,"thumbnail":true,"page-attributes":true,"custom-fields":true,"comments":true,"revisions":true},"taxonomies":[],"rest_base":"pages","rest_namespace":"wp\/v2","_links":{"collection":[{"href":"http:\/\/127.0.0.1:8080\/wp-json\/wp\/v2\/types"}],"wp:items":[{"href":"http:\/\/127.0.0.1:8080\/wp-json\/wp\/v2\/pages"}],"curies":[{"name":"wp","href":"https:\/\/api.w.org\/{rel}","templated":true}]}},"attachment":{"capabilities":{"edit_post":"edit_post","read_post":"read_post","delete_post":"delete_post","edit_posts":"edit_posts","edit_others_posts":"edit_others_posts","delete_posts":"delete_posts","publish_posts":"publish_posts","read_private_posts":"read_private_posts","read":"read","delete_private_posts":"delete_private_posts","delete_published_posts":"delete_published_posts","delete_others_posts":"delete_others_posts","edit_private_posts":"edit_private_posts","edit_published_posts":"edit_published_posts","create_posts":"upload_files"},"description":"","hierarchical":false,"has_archive":false,"visibility":{"show_in_nav_menus":false,"show_ui":true},"viewable":true,"labels":{"name":"Media","singular_name":"Media","add_new":"Add
        New","add_new_item":"Add New Post","edit_item":"Edit Media","new_item":"New
        Post","view_item":"View Attachment Page","view_items":"View Posts","search_items":"Search
        Posts","not_found":"No posts found.","not_found_in_trash":"No posts found
        in Trash.","parent_item_colon":null,"all_items":"Media","archives":"Media","attributes":"Attachment
        Attributes","insert_into_item":"Insert into post","uploaded_to_this_item":"Uploaded
        to this post","featured_image":"Featured image","set_featured_image":"Set
        featured image","remove_featured_image":"Remove featured image","use_featured_image":"Use
        as featured image","filter_items_list":"Filter posts list","filter_by_date":"Filter
        by date","items_list_navigation":"Posts list navigation","items_list":"Posts
        list","item_published":"Post published.","item_published_privately":"Post
        published privately.","item_reverted_to_draft":"Post reverted to draft.","item_scheduled":"Post
        scheduled.","item_updated":"Post updated.","item_link":"Post Link","item_link_description":"A
        link to a post.","menu_name":"Media","name_admin_bar":"Media"},"name":"Media","slug":"attachment","icon":"dashicons-admin-media","supports":{"title":true,"author":true,"comments":true},"taxonomies":[],"rest_base":"media","rest_namespace":"wp\/v2","_links":{"collection":[{"href":"http:\/\/127.0.0.1:8080\/wp-json\/wp\/v2\/types"}],"wp:items":[{"href":"http:\/\/127.0.0.1:8080\/wp-json\/wp\/v2\/media"}],"curies":[{"name":"wp","href":"https:\/\/api.w.org\/{rel}","templated":true}]}},"wp_block":{"capabilities":{"edit_post":"edit_block","read_post":"read_block","delete_post":"delete_block","edit_posts":"edit_posts","edit_others_posts":"edit_others_posts","delete_posts":"delete_blocks","publish_posts":"publish_blocks","read_private_posts":"read_private_blocks","read":"edit_posts","delete_private_posts":"delete_private_blocks","delete_published_posts":"delete_published_posts","delete_others_posts":"delete_others_posts","edit_private_posts":"edit_private_blocks","edit_published_posts":"edit_published_posts","create_posts":"publish_posts"},"description":"","hierarchical":false,"has_archive":false,"visibility":{"show_in_nav_menus":false,"show_ui":true},"viewable":false,"labels":{"name":"Reusable
        blocks","singular_name":"Reusable block","add_new":"Add New","add_new_item":"Add
        new Reusable block","edit_item":"Edit Reusable block","new_item":"New Reusable
        block","view_item":"View Reusable block","view_items":"View Posts","search_items":"Search
        Reusable blocks","not_found":"No reusable blocks found.","not_found_in_trash":"No
        reusable blocks found in Trash.","parent_item_colon":null,"all_items":"All
        Reusable blocks","archives":"All Reusable blocks","attributes":"Post Attributes","insert_into_item":"Insert
        into post","uploaded_to_this_item":"Uploaded to this post","featured_image":"Featured
        image","set_featured_image":"Set featured image","remove_featured_image":"Remove
        featured image","use_featured_image":"Use as featured image","filter_items_list":"Filter
        reusable blocks list","filter_by_date":"Filter by date","items_list_navigation":"Reusable
        blocks list navigation","items_list":"Reusable blocks list","item_published":"Reusable
        block published.","item_published_privately":"Reusable block published privately.","item_reverted_to_draft":"Reusable
        block reverted to draft.","item_scheduled":"Reusable block scheduled.","item_updated":"Reusable
        block updated.","item_link":"Post Link","item_link_description":"A link to
        a post.","menu_name":"Reusable blocks","name_admin_bar":"Reusable block"},"name":"Reusable
        blocks","slug":"wp_block","icon":null,"supports":{"title":true,"editor":true,"revisions":true},"taxonomies":[],"rest_base":"blocks","rest_namespace":"wp\/v2","_links":{"collection":[{"href":"http:\/\/127.0.0.1:8080\/wp-json\/wp\/v2\/types"}],"wp:items":[{"href":"http:\/\/127.0.0.1:8080\/wp-json\/wp\/v2\/blocks"}],"curies":[{"name":"wp","href":"https:\/\/api.w.org\/{rel}","templated":true}]}}}'
    headers:
      access-control-allow-headers:
      - Authorization, X-WP-Nonce, Content-Disposition, Content-MD5, Content-Type
      access-control-expose-headers:
      - X-WP-Total, X-WP-TotalPages, Link
      allow:
      - GET
      cache-control:
      - no-cache, must-revalidate, max-age=0
      connection:
      - close
      content-type:
      - application/json; charset=UTF-8
      date:
      - Fri, 08 Jan 2027 11:40:26 GMT
      expires:
      - Wed, 11 Jan 1984 05:00:00 GMT
      host:
      - 127.0.0.1:8080
      link:
      - <http://127.0.0.1:8080/wp-json/>; rel="https://api.w.org/"
      x-content-type-options:
      - nosniff
      x-powered-by:
      - PHP/8.2.37
      x-robots-tag:
      - noindex
    http_version: HTTP/1.1
    status:
      code: 200
      message: OK
- request:
    body: ''
    headers:
      accept:
      - '*/*'
      accept-encoding:
      - gzip, deflate
      cache-control:
      - no-cache
      connection:
      - keep-alive
      user-agent:
      - pressonce
    method: GET
    uri: http://127.0.0.1:8080/?rest_route=%2Fwp%2Fv2%2Fposts&_method=OPTIONS&_pressonce=777777777777
  response:
    body:
      string: '{"namespace":"wp\/v2","methods":["GET","POST"],"endpoints":[{"methods":["GET"],"allow_batch":{"v1":true},"args":{"context":{"description":"Scope
        under which the request is made; determines fields present in response.","type":"string","enum":["view","embed","edit"],"default":"view","required":false},"page":{"description":"Current
        page of the collection.","type":"integer","default":1,"minimum":1,"required":false},"per_page":{"description":"Maximum
        number of items to be returned in result set.","type":"integer","default":10,"minimum":1,"maximum":100,"required":false},"search":{"description":"Limit
        results to those matching a string.","type":"string","required":false},"after":{"description":"Limit
        response to posts published after a given ISO8601 compliant date.","type":"string","format":"date-time","required":false},"modified_after":{"description":"Limit
        response to posts modified after a given ISO8601 compliant date.","type":"string","format":"date-time","required":false},"author":{"description":"Limit
        result set to posts assigned to specific authors.","type":"array","items":{"type":"integer"},"default":[],"required":false},"author_exclude":{"description":"Ensure
        result set excludes posts assigned to specific authors.","type":"array","items":{"type":"integer"},"default":[],"required":false},"before":{"description":"Limit
        response to posts published before a given ISO8601 compliant date.","type":"string","format":"date-time","required":false},"modified_before":{"description":"Limit
        response to posts modified before a given ISO8601 compliant date.","type":"string","format":"date-time","required":false},"exclude":{"description":"Ensure
        result set excludes specific IDs.","type":"array","items":{"type":"integer"},"default":[],"required":false},"include":{"description":"Limit
        result set to specific IDs.","type":"array","items":{"type":"integer"},"default":[],"required":false},"offset":{"description":"Offset
        the result set by a specific number of items.","type":"integer","required":false},"order":{"description":"Order
        sort attribute ascending or descending.","type":"string","default":"desc","enum":["asc","desc"],"required":false},"orderby":{"description":"Sort
        collection by post attribute.","type":"string","default":"date","enum":["author","date","id","include","modified","parent","relevance","slug","include_slugs","title"],"required":false},"slug":{"description":"Limit
        result set to posts with one or more specific slugs.","type":"array","items":{"type":"string"},"required":false},"status":{"default":"publish","description":"Limit
        result set to posts assigned one or more statuses.","type":"array","items":{"enum":["publish","future","draft","pending","private","trash","auto-draft","inherit","request-pending","request-confirmed","request-failed","request-completed","any"],"type":"string"},"required":false},"tax_relation":{"description":"Limit
        result set based on relationship between multiple taxonomies.","type":"string","enum":["AND","OR"],"required":false},"categories":{"description":"Limit
        result set to items with specific terms assigned in the categories taxonomy.","type":["object","array"],"oneOf":[{"title":"Term
        ID List","description":"Match terms with the listed IDs.","type":"array","items":{"type":"integer"}},{"title":"Term
        ID Taxonomy Query","description":"Perform an advanced term query.","type":"object","properties":{"terms":{"description":"Term
        IDs.","type":"array","items":{"type":"integer"},"default":[]},"include_children":{"description":"Whether
        to include child terms in the terms limiting the result set.","type":"boolean","default":false},"operator":{"description":"Whether
        items must be assigned all or any of the specified terms.","type":"string","enum":["AND","OR"],"default":"OR"}},"additionalProperties":false}],"required":false},"categories_exclude":{"description":"Limit
        result set to items except those with specific terms assigned in the categories
        taxonomy.","type":["object","array"],"oneOf":[{"title":"Term ID List","description":"Match
        terms with the listed IDs.","type":"array","items":{"type":"integer"}},{"title":"Term
        ID Taxonomy Query","description":"Perform an advanced term query.","type":"object","properties":{"terms":{"description":"Term
        IDs.","type":"array","items":{"type":"integer"},"default":[]},"include_children":{"description":"Whether
        to include child terms in the terms limiting the result set.","type":"boolean","default":false}},"additionalProperties":false}],"required":false},"tags":{"description":"Limit
        result set to items with specific terms assigned in the tags taxonomy.","type":["object","array"],"oneOf":[{"title":"Term
        ID List","description":"Match terms with the listed IDs.","type":"array","items":{"type":"integer"}},{"title":"Term
        ID Taxonomy Query","description":"Perform an advanced term query.","type":"object","properties":{"terms":{"description":"Term
        IDs.","type":"array","items":{"type":"integer"},"default":[]},"operator":{"description":"Whether
        items must be assigned all or any of the specified terms.","type":"string","enum":["AND","OR"],"default":"OR"}},"additionalProperties":false}],"required":false},"tags_exclude":{"description":"Limit
        result set to items except those with specific terms assigned in the tags
        taxonomy.","type":["object","array"],"oneOf":[{"title":"Term ID List","description":"Match
        terms with the listed IDs.","type":"array","items":{"type":"integer"}},{"title":"Term
        ID Taxonomy Query","description":"Perform an advanced term query.","type":"object","properties":{"terms":{"description":"Term
        IDs.","type":"array","items":{"type":"integer"},"default":[]}},"additionalProperties":false}],"required":false},"sticky":{"description":"Limit
        result set to items that are sticky.","type":"boolean","required":false}}},{"methods":["POST"],"allow_batch":{"v1":true},"args":{"date":{"description":"The
        date the post was published, in the site''s timezone.","type":["string","null"],"format":"date-time","required":false},"date_gmt":{"description":"The
        date the post was published, as GMT.","type":["string","null"],"format":"date-time","required":false},"slug":{"description":"An
        alphanumeric identifier for the post unique to its type.","type":"string","required":false},"status":{"description":"A
        named status for the post.","type":"string","enum":["publish","future","draft","pending","private"],"required":false},"password":{"description":"A
        password to protect access to the content and excerpt.","type":"string","required":false},"title":{"description":"The
        title for the post.","type":"object","properties":{"raw":{"description":"Title
        for the post, as it exists in the database.","type":"string","context":["edit"]},"rendered":{"description":"HTML
        title for the post, transformed for display.","type":"string","context":["view","edit","embed"],"readonly":true}},"required":false},"content":{"description":"The
        content for the post.","type":"object","properties":{"raw":{"description":"Content
        for the post, as it exists in the database.","type":"string","context":["edit"]},"rendered":{"description":"HTML
        content for the post, transformed for display.","type":"string","context":["view","edit"],"readonly":true},"block_version":{"description":"Version
        of the content block format used by the post.","type":"integer","context":["edit"],"readonly":true},"protected":{"description":"Whether
        the content is protected with a password.","type":"boolean","context":["view","edit","embed"],"readonly":true}},"required":false},"author":{"description":"The
        ID for the author of the post.","type":"integer","required":false},"excerpt":{"description":"The
        excerpt for the post.","type":"object","properties":{"raw":{"description":"Excerpt
        for the post, as it exists in the database.","type":"string","context":["edit"]},"rendered":{"description":"HTML
        excerpt for the post, transformed for display.","type":"string","context":["view","edit","embed"],"readonly":true},"protected":{"description":"Whether
        the excerpt is protected with a password.","type":"boolean","context":["view","edit","embed"],"readonly":true}},"required":false},"featured_media":{"description":"The
        ID of the featured media for the post.","type":"integer","required":false},"comment_status":{"description":"Whether
        or not comments are open on the post.","type":"string","enum":["open","closed"],"required":false},"ping_status":{"description":"Whether
        or not the post can be pinged.","type":"string","enum":["open","closed"],"required":false},"format":{"description":"The
        format for the post.","type":"string","enum":["standard","aside","chat","gallery","link","image","quote","status","video","audio"],"required":false},"meta":{"description":"Meta
        fields.","type":"object","properties":[],"required":false},"sticky":{"description":"Whether
        or not the post should be treated as sticky.","type":"boolean","required":false},"template":{"description":"The
        theme file to use to display the post.","type":"string","required":false},"categories":{"description":"The
        terms assigned to the post in the category taxonomy.","type":"array","items":{"type":"integer"},"required":false},"tags":{"description":"The
        terms assigned to the post in the post_tag taxonomy.","type":"array","items":{"type":"integer"},"required":false}}}],"schema":{"$schema":"http:\/\/json-schema.org\/draft-04\/schema#","title":"post","type":"object","properties":{"date":{"description":"The
        date the post was published, in the site''s timezone.","type":["string","null"],"format":"date-time","context":["view","edit","embed"]},"date_gmt":{"description":"The
        date the post was published, as GMT.","type":["string","null"],"format":"date-time","context":["view","edit"]},"guid":{"description":"The
        globally unique identifier for the post.","type":"object","context":["view","edit"],"readonly":true,"properties":{"raw":{"description":"GUID
        for the post, as it exists in the database.","type":"string","context":["edit"],"readonly":true},"rendered":{"description":"GUID
        for the post, transformed for display.","type":"string","context":["view","edit"],"readonly":true}}},"id":{"description":"Unique
        identifier for the post.","type":"integer","context":["view","edit","embed"],"readonly":true},"link":{"description":"URL
        to the post.","type":"string","format":"uri","context":["view","edit","embed"],"readonly":true},"modified":{"description":"The
        date the post was last modified, in the site''s timezone.","type":"string","format":"date-time","context":["view","edit"],"readonly":true},"modified_gmt":{"description":"The
        date the post was last modified, as GMT.","type":"string","format":"date-time","context":["view","edit"],"readonly":true},"slug":{"description":"An
        alphanumeric identifier for the post unique to its type.","type":"string","context":["view","edit","embed"]},"status":{"description":"A
        named status for the post.","type":"string","enum":["publish","future","draft","pending","private"],"context":["view","edit"]},"type":{"description":"Type
        of post.","type":"string","context":["view","edit","embed"],"readonly":true},"password":{"description":"A
        password to protect access to the content and excerpt.","type":"string","context":["edit"]},"permalink_template":{"description":"Permalink
        template for the post.","type":"string","context":["edit"],"readonly":true},"generated_slug":{"description":"Slug
        automatically generated from the post title.","type":"string","context":["edit"],"readonly":true},"title":{"description":"The
        title for the post.","type":"object","context":["view","edit","embed"],"properties":{"raw":{"description":"Title
        for the post, as it exists in the database.","type":"string","context":["edit"]},"rendered":{"description":"HTML
        title for the post, transformed for display.","type":"string","context":["view","edit","embed"],"readonly":true}}},"content":{"description":"The
        content for the post.","type":"object","context":["view","edit"],"properties":{"raw":{"description":"Content
        for the post, as it exists in the database.","type":"string","context":["edit"]},"rendered":{"description":"HTML
        content for the post, transformed for display.","type":"string","context":["view","edit"],"readonly":true},"block_version":{"description":"Version
        of the content block format used by the post.","type":"integer","context":["edit"],"readonly":true},"protected":{"description":"Whether
        the content is protected with a password.","type":"boolean","context":["view","edit","embed"],"readonly":true}}},"author":{"description":"The
        ID for the author of the post.","type":"integer","context":["view","edit","embed"]},"excerpt":{"description":"The
        excerpt for the post.","type":"object","context":["view","edit","embed"],"properties":{"raw":{"description":"Excerpt
        for the post, as it exists in the database.","type":"string","context":["edit"]},"rendered":{"description":"HTML
        excerpt for the post, transformed for display.","type":"string","context":["view","edit","embed"],"readonly":true},"protected":{"description":"Whether
        the excerpt is protected with a password.","type":"boolean","context":["view","edit","embed"],"readonly":true}}},"featured_media":{"description":"The
        ID of the featured media for the post.","type":"integer","context":["view","edit","embed"]},"comment_status":{"description":"Whether
        or not comments are open on the post.","type":"string","enum":["open","closed"],"context":["view","edit"]},"ping_status":{"description":"Whether
        or not the post can be pinged.","type":"string","enum":["open","closed"],"context":["view","edit"]},"format":{"description":"The
        format for the post.","type":"string","enum":["standard","aside","chat","gallery","link","image","quote","status","video","audio"],"context":["view","edit"]},"meta":{"description":"Meta
        fields.","type":"object","context":["view","edit"],"properties":[]},"sticky":{"description":"Whether
        or not the post should be treated as sticky.","type":"boolean","context":["view","edit"]},"template":{"description":"The
        theme file to use to display the post.","type":"string","context":["view","edit"]},"categories":{"description":"The
        terms assigned to the post in the category taxonomy.","type":"array","items":{"type":"integer"},"context":["view","edit"]},"tags":{"description":"The
        terms assigned to the post in the post_tag taxonomy.","type":"array","items":{"type":"integer"},"context":["view","edit"]}},"links":[{"rel":"https:\/\/api.w.org\/action-publish","title":"The
        current user can publish this post.","href":"http:\/\/127.0.0.1:8080\/wp-json\/wp\/v2\/posts\/{id}","targetSchema":{"type":"object","properties":{"status":{"type":"string","enum":["publish","future"]}}}},{"rel":"https:\/\/api.w.org\/action-unfiltered-html","title":"The
        current user can post unfiltered HTML markup and JavaScript.","href":"http:\/\/127.0.0.1:8080\/wp-json\/wp\/v2\/posts\/{id}","targetSchema":{"type":"object","properties":{"content":{"raw":{"type":"string"}}}}},{"rel":"https:\/\/api.w.org\/action-sticky","title":"The
        current user can sticky this post.","href":"http:\/\/127.0.0.1:8080\/wp-json\/wp\/v2\/posts\/{id}","targetSchema":{"type":"object","properties":{"sticky":{"type":"boolean"}}}},{"rel":"https:\/\/api.w.org\/action-assign-author","title":"The
        current user can change the author on this post.","href":"http:\/\/127.0.0.1:8080\/wp-json\/wp\/v2\/posts\/{id}","targetSchema":{"type":"object","properties":{"author":{"type":"integer"}}}},{"rel":"https:\/\/api.w.org\/action-assign-categories","title":"The
        current user can assign terms in the category taxonomy.","href":"http:\/\/127.0.0.1:8080\/wp-json\/wp\/v2\/posts\/{id}","targetSchema":{"type":"object","properties":{"categories":{"type":"array","items":{"type":"integer"}}}}},{"rel":"https:\/\/api.w.org\/action-create-categories","title":"The
        current user can create terms in the category taxonomy.","href":"http:\/\/127.0.0.1:8080\/wp-json\/wp\/v2\/posts\/{id}","targetSchema":{"type":"object","properties":{"categories":{"type":"array","items":{"type":"integer"}}}}},{"rel":"https:\/\/api.w.org\/action-assign-tags","title":"The
        current user can assign terms in the post_tag taxonomy.","href":"http:\/\/127.0.0.1:8080\/wp-json\/wp\/v2\/posts\/{id}","targetSchema":{"type":"object","properties":{"tags":{"type":"array","items":{"type":"integer"}}}}},{"rel":"https:\/\/api.w.org\/action-create-tags","title":"The
        current user can create terms in the post_tag taxonomy.","href":"http:\/\/127.0.0.1:8080\/wp-json\/wp\/v2\/posts\/{id}","targetSchema":{"type":"object","properties":{"tags":{"type":"array","items":{"type":"integer"}}}}}]},"_links":{"self":[{"href":"http:\/\/127.0.0.1:8080\/wp-json\/wp\/v2\/posts"}]}}'
    headers:
      access-control-allow-headers:
      - Authorization, X-WP-Nonce, Content-Disposition, Content-MD5, Content-Type
      access-control-expose-headers:
      - X-WP-Total, X-WP-TotalPages, Link
      allow:
      - GET
      connection:
      - close
      content-type:
      - application/json; charset=UTF-8
      date:
      - Fri, 08 Jan 2027 11:40:26 GMT
      host:
      - 127.0.0.1:8080
      link:
      - <http://127.0.0.1:8080/wp-json/>; rel="https://api.w.org/"
      vary:
      - Origin
      x-content-type-options:
      - nosniff
      x-powered-by:
      - PHP/8.2.37
      x-robots-tag:
      - noindex
    http_version: HTTP/1.1
    status:
      code: 200
      message: OK
- request:
    body: ''
    headers:
      accept:
      - '*/*'
      accept-encoding:
      - gzip, deflate
      cache-control:
      - no-cache
      connection:
      - keep-alive
      user-agent:
      - pressonce
    method: GET
    uri: http://127.0.0.1:8080/?rest_route=%2Fwp%2Fv2%2Fpages&_method=OPTIONS&_pressonce=777777777777
  response:
    body:
      string: '{"namespace":"wp\/v2","methods":["GET","POST"],"endpoints":[{"methods":["GET"],"allow_batch":{"v1":true},"args":{"context":{"description":"Scope
        under which the request is made; determines fields present in response.","type":"string","enum":["view","embed","edit"],"default":"view","required":false},"page":{"description":"Current
        page of the collection.","type":"integer","default":1,"minimum":1,"required":false},"per_page":{"description":"Maximum
        number of items to be returned in result set.","type":"integer","default":10,"minimum":1,"maximum":100,"required":false},"search":{"description":"Limit
        results to those matching a string.","type":"string","required":false},"after":{"description":"Limit
        response to posts published after a given ISO8601 compliant date.","type":"string","format":"date-time","required":false},"modified_after":{"description":"Limit
        response to posts modified after a given ISO8601 compliant date.","type":"string","format":"date-time","required":false},"author":{"description":"Limit
        result set to posts assigned to specific authors.","type":"array","items":{"type":"integer"},"default":[],"required":false},"author_exclude":{"description":"Ensure
        result set excludes posts assigned to specific authors.","type":"array","items":{"type":"integer"},"default":[],"required":false},"before":{"description":"Limit
        response to posts published before a given ISO8601 compliant date.","type":"string","format":"date-time","required":false},"modified_before":{"description":"Limit
        response to posts modified before a given ISO8601 compliant date.","type":"string","format":"date-time","required":false},"exclude":{"description":"Ensure
        result set excludes specific IDs.","type":"array","items":{"type":"integer"},"default":[],"required":false},"include":{"description":"Limit
        result set to specific IDs.","type":"array","items":{"type":"integer"},"default":[],"required":false},"menu_order":{"description":"Limit
        result set to posts with a specific menu_order value.","type":"integer","required":false},"offset":{"description":"Offset
        the result set by a specific number of items.","type":"integer","required":false},"order":{"description":"Order
        sort attribute ascending or descending.","type":"string","default":"desc","enum":["asc","desc"],"required":false},"orderby":{"description":"Sort
        collection by post attribute.","type":"string","default":"date","enum":["author","date","id","include","modified","parent","relevance","slug","include_slugs","title","menu_order"],"required":false},"parent":{"description":"Limit
        result set to items with particular parent IDs.","type":"array","items":{"type":"integer"},"default":[],"required":false},"parent_exclude":{"description":"Limit
        result set to all items except those of a particular parent ID.","type":"array","items":{"type":"integer"},"default":[],"required":false},"slug":{"description":"Limit
        result set to posts with one or more specific slugs.","type":"array","items":{"type":"string"},"required":false},"status":{"default":"publish","description":"Limit
        result set to posts assigned one or more statuses.","type":"array","items":{"enum":["publish","future","draft","pending","private","trash","auto-draft","inherit","request-pending","request-confirmed","request-failed","request-completed","any"],"type":"string"},"required":false}}},{"methods":["POST"],"allow_batch":{"v1":true},"args":{"date":{"description":"The
        date the post was published, in the site''s timezone.","type":["string","null"],"format":"date-time","required":false},"date_gmt":{"description":"The
        date the post was published, as GMT.","type":["string","null"],"format":"date-time","required":false},"slug":{"description":"An
        alphanumeric identifier for the post unique to its type.","type":"string","required":false},"status":{"description":"A
        named status for the post.","type":"string","enum":["publish","future","draft","pending","private"],"required":false},"password":{"description":"A
        password to protect access to the content and excerpt.","type":"string","required":false},"parent":{"description":"The
        ID for the parent of the post.","type":"integer","required":false},"title":{"description":"The
        title for the post.","type":"object","properties":{"raw":{"description":"Title
        for the post, as it exists in the database.","type":"string","context":["edit"]},"rendered":{"description":"HTML
        title for the post, transformed for display.","type":"string","context":["view","edit","embed"],"readonly":true}},"required":false},"content":{"description":"The
        content for the post.","type":"object","properties":{"raw":{"description":"Content
        for the post, as it exists in the database.","type":"string","context":["edit"]},"rendered":{"description":"HTML
        content for the post, transformed for display.","type":"string","context":["view","edit"],"readonly":true},"block_version":{"description":"Version
        of the content block format used by the post.","type":"integer","context":["edit"],"readonly":true},"protected":{"description":"Whether
        the content is protected with a password.","type":"boolean","context":["view","edit","embed"],"readonly":true}},"required":false},"author":{"description":"The
        ID for the author of the post.","type":"integer","required":false},"excerpt":{"description":"The
        excerpt for the post.","type":"object","properties":{"raw":{"description":"Excerpt
        for the post, as it exists in the database.","type":"string","context":["edit"]},"rendered":{"description":"HTML
        excerpt for the post, transformed for display.","type":"string","context":["view","edit","embed"],"readonly":true},"protected":{"description":"Whether
        the excerpt is protected with a password.","type":"boolean","context":["view","edit","embed"],"readonly":true}},"required":false},"featured_media":{"description":"The
        ID of the featured media for the post.","type":"integer","required":false},"comment_status":{"description":"Whether
        or not comments are open on the post.","type":"string","enum":["open","closed"],"required":false},"ping_status":{"description":"Whether
        or not the post can be pinged.","type":"string","enum":["open","closed"],"required":false},"menu_order":{"description":"The
        order of the post in relation to other posts.","type":"integer","required":false},"meta":{"description":"Meta
        fields.","type":"object","properties":[],"required":false},"template":{"description":"The
        theme file to use to display the post.","type":"string","required":false}}}],"schema":{"$schema":"http:\/\/json-schema.org\/draft-04\/schema#","title":"page","type":"object","properties":{"date":{"description":"The
        date the post was published, in the site''s timezone.","type":["string","null"],"format":"date-time","context":["view","edit","embed"]},"date_gmt":{"description":"The
        date the post was published, as GMT.","type":["string","null"],"format":"date-time","context":["view","edit"]},"guid":{"description":"The
        globally unique identifier for the post.","type":"object","context":["view","edit"],"readonly":true,"properties":{"raw":{"description":"GUID
        for the post, as it exists in the database.","type":"string","context":["edit"],"readonly":true},"rendered":{"description":"GUID
        for the post, transformed for display.","type":"string","context":["view","edit"],"readonly":true}}},"id":{"description":"Unique
        identifier for the post.","type":"integer","context":["view","edit","embed"],"readonly":true},"link":{"description":"URL
        to the post.","type":"string","format":"uri","context":["view","edit","embed"],"readonly":true},"modified":{"description":"The
        date the post was last modified, in the site''s timezone.","type":"string","format":"date-time","context":["view","edit"],"readonly":true},"modified_gmt":{"description":"The
        date the post was last modified, as GMT.","type":"string","format":"date-time","context":["view","edit"],"readonly":true},"slug":{"description":"An
        alphanumeric identifier for the post unique to its type.","type":"string","context":["view","edit","embed"]},"status":{"description":"A
        named status for the post.","type":"string","enum":["publish","future","draft","pending","private"],"context":["view","edit"]},"type":{"description":"Type
        of post.","type":"string","context":["view","edit","embed"],"readonly":true},"password":{"description":"A
        password to protect access to the content and excerpt.","type":"string","context":["edit"]},"permalink_template":{"description":"Permalink
        template for the post.","type":"string","context":["edit"],"readonly":true},"generated_slug":{"description":"Slug
        automatically generated from the post title.","type":"string","context":["edit"],"readonly":true},"parent":{"description":"The
        ID for the parent of the post.","type":"integer","context":["view","edit"]},"title":{"description":"The
        title for the post.","type":"object","context":["view","edit","embed"],"properties":{"raw":{"description":"Title
        for the post, as it exists in the database.","type":"string","context":["edit"]},"rendered":{"description":"HTML
        title for the post, transformed for display.","type":"string","context":["view","edit","embed"],"readonly":true}}},"content":{"description":"The
        content for the post.","type":"object","context":["view","edit"],"properties":{"raw":{"description":"Content
        for the post, as it exists in the database.","type":"string","context":["edit"]},"rendered":{"description":"HTML
        content for the post, transformed for display.","type":"string","context":["view","edit"],"readonly":true},"block_version":{"description":"Version
        of the content block format used by the post.","type":"integer","context":["edit"],"readonly":true},"protected":{"description":"Whether
        the content is protected with a password.","type":"boolean","context":["view","edit","embed"],"readonly":true}}},"author":{"description":"The
        ID for the author of the post.","type":"integer","context":["view","edit","embed"]},"excerpt":{"description":"The
        excerpt for the post.","type":"object","context":["view","edit","embed"],"properties":{"raw":{"description":"Excerpt
        for the post, as it exists in the database.","type":"string","context":["edit"]},"rendered":{"description":"HTML
        excerpt for the post, transformed for display.","type":"string","context":["view","edit","embed"],"readonly":true},"protected":{"description":"Whether
        the excerpt is protected with a password.","type":"boolean","context":["view","edit","embed"],"readonly":true}}},"featured_media":{"description":"The
        ID of the featured media for the post.","type":"integer","context":["view","edit","embed"]},"comment_status":{"description":"Whether
        or not comments are open on the post.","type":"string","enum":["open","closed"],"context":["view","edit"]},"ping_status":{"description":"Whether
        or not the post can be pinged.","type":"string","enum":["open","closed"],"context":["view","edit"]},"menu_order":{"description":"The
        order of the post in relation to other posts.","type":"integer","context":["view","edit"]},"meta":{"description":"Meta
        fields.","type":"object","context":["view","edit"],"properties":[]},"template":{"description":"The
        theme file to use to display the post.","type":"string","context":["view","edit"]}},"links":[{"rel":"https:\/\/api.w.org\/action-publish","title":"The
        current user can publish this post.","href":"http:\/\/127.0.0.1:8080\/wp-json\/wp\/v2\/pages\/{id}","targetSchema":{"type":"object","properties":{"status":{"type":"string","enum":["publish","future"]}}}},{"rel":"https:\/\/api.w.org\/action-unfiltered-html","title":"The
        current user can post unfiltered HTML markup and JavaScript.","href":"http:\/\/127.0.0.1:8080\/wp-json\/wp\/v2\/pages\/{id}","targetSchema":{"type":"object","properties":{"content":{"raw":{"type":"string"}}}}},{"rel":"https:\/\/api.w.org\/action-assign-author","title":"The
        current user can change the author on this post.","href":"http:\/\/127.0.0.1:8080\/wp-json\/wp\/v2\/pages\/{id}","targetSchema":{"type":"object","properties":{"author":{"type":"integer"}}}}]},"_links":{"self":[{"href":"http:\/\/127.0.0.1:8080\/wp-json\/wp\/v2\/pages"}]}}'
    headers:
      access-control-allow-headers:
      - Authorization, X-WP-Nonce, Content-Disposition, Content-MD5, Content-Type
      access-control-expose-headers:
      - X-WP-Total, X-WP-TotalPages, Link
      allow:
      - GET
      connection:
      - close
      content-type:
      - application/json; charset=UTF-8
      date:
      - Fri, 08 Jan 2027 11:40:26 GMT
      host:
      - 127.0.0.1:8080
      link:
      - <http://127.0.0.1:8080/wp-json/>; rel="https://api.w.org/"
      vary:
      - Origin
      x-content-type-options:
      - nosniff
      x-powered-by:
      - PHP/8.2.37
      x-robots-tag:
      - noindex
    http_version: HTTP/1.1
    status:
      code: 200
      message: OK
- request:
    body: '<?xml version=''1.0''?>

      <methodCall>

      <methodName>mt.supportedMethods</methodName>

      <params>

      </params>

      </methodCall>

      '
    headers:
      accept:
      - '*/*'
      accept-encoding:
      - gzip, deflate
      cache-control:
      - no-cache
      connection:
      - keep-alive
      content-type:
      - text/xml
      user-agent:
      - pressonce
    method: POST
    uri: http://127.0.0.1:8080/xmlrpc.php
  response:
    body:
      string: "<?xml version=\"1.0\" encoding=\"UTF-8\"?>\n<methodResponse>\n  <params>\n
        \   <param>\n      <value>\n      <array><data>\n  <value><string>wp.getUsersBlogs</string></value>\n
        \ <value><string>wp.newPost</string></value>\n  <value><string>wp.editPost</string></value>\n
        \ <value><string>wp.deletePost</string></value>\n  <value><string>wp.getPost</string></value>\n
        \ <value><string>wp.getPosts</string></value>\n  <value><string>wp.newTerm</string></value>\n
        \ <value><string>wp.editTerm</string></value>\n  <value><string>wp.deleteTerm</string></value>\n
        \ <value><string>wp.getTerm</string></value>\n  <value><string>wp.getTerms</string></value>\n
        \ <value><string>wp.getTaxonomy</string></value>\n  <value><string>wp.getTaxonomies</string></value>\n
        \ <value><string>wp.getUser</string></value>\n  <value><string>wp.getUsers</string></value>\n
        \ <value><string>wp.getProfile</string></value>\n  <value><string>wp.editProfile</string></value>\n
        \ <value><string>wp.getPage</string></value>\n  <value><string>wp.getPages</string></value>\n
        \ <value><string>wp.newPage</string></value>\n  <value><string>wp.deletePage</string></value>\n
        \ <value><string>wp.editPage</string></value>\n  <value><string>wp.getPageList</string></value>\n
        \ <value><string>wp.getAuthors</string></value>\n  <value><string>wp.getCategories</string></value>\n
        \ <value><string>wp.getTags</string></value>\n  <value><string>wp.newCategory</string></value>\n
        \ <value><string>wp.deleteCategory</string></value>\n  <value><string>wp.suggestCategories</string></value>\n
        \ <value><string>wp.uploadFile</string></value>\n  <value><string>wp.deleteFile</string></value>\n
        \ <value><string>wp.getCommentCount</string></value>\n  <value><string>wp.getPostStatusList</string></value>\n
        \ <value><string>wp.getPageStatusList</string></value>\n  <value><string>wp.getPageTemplates</string></value>\n
        \ <value><string>wp.getOptions</string></value>\n  <value><string>wp.setOptions</string></value>\n
        \ <value><string>wp.getComment</string></value>\n  <value><string>wp.getComments</string></value>\n
        \ <value><string>wp.deleteComment</string></value>\n  <value><string>wp.editComment</string></value>\n
        \ <value><string>wp.newComment</string></value>\n  <value><string>wp.getCommentStatusList</string></value>\n
        \ <value><string>wp.getMediaItem</string></value>\n  <value><string>wp.getMediaLibrary</string></value>\n
        \ <value><string>wp.getPostFormats</string></value>\n  <value><string>wp.getPostType</string></value>\n
        \ <value><string>wp.getPostTypes</string></value>\n  <value><string>wp.getRevisions</string></value>\n
        \ <value><string>wp.restoreRevision</string></value>\n  <value><string>blogger.getUsersBlogs</string></value>\n
        \ <value><string>blogger.getUserInfo</string></value>\n  <value><string>blogger.getPost</string></value>\n
        \ <value><string>blogger.getRecentPosts</string></value>\n  <value><string>blogger.newPost</string></value>\n
        \ <value><string>blogger.editPost</string></value>\n  <value><string>blogger.deletePost</string></value>\n
        \ <value><string>metaWeblog.newPost</string></value>\n  <value><string>metaWeblog.editPost</string></value>\n
        \ <value><string>metaWeblog.getPost</string></value>\n  <value><string>metaWeblog.getRecentPosts</string></value>\n
        \ <value><string>metaWeblog.getCategories</string></value>\n  <value><string>metaWeblog.newMediaObject</string></value>\n
        \ <value><string>metaWeblog.deletePost</string></value>\n  <value><string>metaWeblog.getUsersBlogs</string></value>\n
        \ <value><string>mt.getCategoryList</string></value>\n  <value><string>mt.getRecentPostTitles</string></value>\n
        \ <value><string>mt.getPostCategories</string></value>\n  <value><string>mt.setPostCategories</string></value>\n
        \ <value><string>mt.supportedMethods</string></value>\n  <value><string>mt.supportedTextFilters</string></value>\n
        \ <value><string>mt.getTrackbackPings</string></value>\n  <value><string>mt.publishPost</string></value>\n
        \ <value><string>pingback.ping</string></value>\n  <value><string>pingback.extensions.getPingbacks</string></value>\n
        \ <value><string>demo.sayHello</string></value>\n  <value><string>demo.addTwoNumbers</string></value>\n</data></array>\n
        \     </value>\n    </param>\n  </params>\n</methodResponse>\n"
    headers:
      connection:
      - close
      - close
      content-type:
      - text/xml; charset=UTF-8
      date:
      - Fri, 08 Jan 2027 11:40:26 +0000
      host:
      - 127.0.0.1:8080
      x-powered-by:
      - PHP/8.2.37
    http_version: HTTP/1.1
    status:
      code: 200
      message: OK
- request:
    body: '<?xml version=''1.0''?>

      <methodCall>

      <methodName>wp.getProfile</methodName>

      <params>

      <param>

      <value><int>0</int></value>

      </param>

      <param>

      <value><string>editor</string></value>

      </param>

      <param>

      <value><string>xxxxxxxxxxxxxxxxxxxxxxxx</string></value>

      </param>

      </params>

      </methodCall>

      '
    headers:
      accept:
      - '*/*'
      accept-encoding:
      - gzip, deflate
      cache-control:
      - no-cache
      connection:
      - keep-alive
      content-type:
      - text/xml
      user-agent:
      - pressonce
    method: POST
    uri: http://127.0.0.1:8080/xmlrpc.php
  response:
    body:
      string: "<?xml version=\"1.0\" encoding=\"UTF-8\"?>\n<methodResponse>\n  <params>\n
        \   <param>\n      <value>\n      <struct>\n  <member><name>user_id</name><value><string>2</string></value></member>\n
        \ <member><name>username</name><value><string>editor</string></value></member>\n
        \ <member><name>first_name</name><value><string></string></value></member>\n
        \ <member><name>last_name</name><value><string></string></value></member>\n
        \ <member><name>registered</name><value><dateTime.iso8601>20270108T11:40:25</dateTime.iso8601></value></member>\n
        \ <member><name>bio</name><value><string></string></value></member>\n  <member><name>email</name><value><string>editor@example.test</string></value></member>\n
        \ <member><name>nickname</name><value><string>editor</string></value></member>\n
        \ <member><name>nicename</name><value><string>editor</string></value></member>\n
        \ <member><name>url</name><value><string></string></value></member>\n  <member><name>display_name</name><value><string>editor</string></value></member>\n
        \ <member><name>roles</name><value><array><data>\n  <value><string>editor</string></value>\n</data></array></value></member>\n</struct>\n
        \     </value>\n    </param>\n  </params>\n</methodResponse>\n"
    headers:
      connection:
      - close
      - close
      content-type:
      - text/xml; charset=UTF-8
      date:
      - Fri, 08 Jan 2027 11:40:26 +0000
      host:
      - 127.0.0.1:8080
      x-powered-by:
      - PHP/8.2.37
    http_version: HTTP/1.1
    status:
      code: 200
      message: OK
- request:
    body: '<?xml version=''1.0''?>

      <methodCall>

      <methodName>wp.getProfile</methodName>

      <params>

      <param>

      <value><int>0</int></value>

      </param>

      <param>

      <value><string>editor</string></value>

      </param>

      <param>

      <value><string>xxxxxxxxxxxxxxxxxxxxxxxx                                                                                                                                                                                                                                                                                                                                                                                                                                                                                                                                                                                                                                                                                                                                                                                                                                                                                                                                                                                                                                                                                                                                                                                                                                                                                                                                                                                                                                                                                                                                                                                                                                                                                                                                                                                                                                                                                                                                                                                                                                                                                                                                                                                                                                                                                                                                                                                                                                                                                                                                                                                                                                                                                                                                                                                                                                                                                                                                                                                                                                                                                                                                                                                                                                                                                                                                                                                                                                                                                                                                                                                                                                                                                                                                                                                                                                                                                                                                                                                                                                                                                                                                                                                                                                                                .</string></value>

      </param>

      </params>

      </methodCall>

      '
    headers:
      accept:
      - '*/*'
      accept-encoding:
      - gzip, deflate
      cache-control:
      - no-cache
      connection:
      - keep-alive
      content-type:
      - text/xml
      user-agent:
      - pressonce
    method: POST
    uri: http://127.0.0.1:8080/xmlrpc.php
  response:
    body:
      string: "<?xml version=\"1.0\" encoding=\"UTF-8\"?>\n<methodResponse>\n  <params>\n
        \   <param>\n      <value>\n      <struct>\n  <member><name>user_id</name><value><string>2</string></value></member>\n
        \ <member><name>username</name><value><string>editor</string></value></member>\n
        \ <member><name>first_name</name><value><string></string></value></member>\n
        \ <member><name>last_name</name><value><string></string></value></member>\n
        \ <member><name>registered</name><value><dateTime.iso8601>20270108T11:40:25</dateTime.iso8601></value></member>\n
        \ <member><name>bio</name><value><string></string></value></member>\n  <member><name>email</name><value><string>editor@example.test</string></value></member>\n
        \ <member><name>nickname</name><value><string>editor</string></value></member>\n
        \ <member><name>nicename</name><value><string>editor</string></value></member>\n
        \ <member><name>url</name><value><string></string></value></member>\n  <member><name>display_name</name><value><string>editor</string></value></member>\n
        \ <member><name>roles</name><value><array><data>\n  <value><string>editor</string></value>\n</data></array></value></member>\n</struct>\n
        \     </value>\n    </param>\n  </params>\n</methodResponse>\n"
    headers:
      connection:
      - close
      - close
      content-type:
      - text/xml; charset=UTF-8
      date:
      - Fri, 08 Jan 2027 11:40:26 +0000
      host:
      - 127.0.0.1:8080
      x-powered-by:
      - PHP/8.2.37
    http_version: HTTP/1.1
    status:
      code: 200
      message: OK
- request:
    body: '<?xml version=''1.0''?>

      <methodCall>

      <methodName>system.multicall</methodName>

      <params>

      <param>

      <value><array><data>

      <value><struct>

      <member>

      <name>methodName</name>

      <value><string>wp.getPosts</string></value>

      </member>

      <member>

      <name>params</name>

      <value><array><data>

      <value><int>0</int></value>

      <value><string>editor</string></value>

      <value><string>xxxxxxxxxxxxxxxxxxxxxxxx                                                                                                                                                                                                                                                                                                                                                                                                                                                                                                                                                                                                                                                                                                                                                                                                                                                                                                                                                                                                                                                                                                                                                                                                                                                                                                                                                                                                                                                                                                                                                                                                                                                                                                                                                                                                                                                                                                                                                                                                                                                                                                                                                                                                                                                                                                                                                                                                                                                                                                                                                                                                                                                                                                                                                                                                                                                                                                                                                                                                                                                                                                                                                                                                                                                                                                                                                                                                                                                                                                                                                                                                                                                                                                                                                                                                                                                                                                                                                                                                                                                                                                                                                                                                                                                                .</string></value>

      <value><struct>

      <member>

      <name>post_type</name>

      <value><string>post</string></value>

      </member>

      <member>

      <name>post_status</name>

      <value><string>pressonce-all</string></value>

      </member>

      <member>

      <name>orderby</name>

      <value><string>ID</string></value>

      </member>

      <member>

      <name>order</name>

      <value><string>DESC</string></value>

      </member>

      <member>

      <name>number</name>

      <value><int>200</int></value>

      </member>

      <member>

      <name>offset</name>

      <value><int>0</int></value>

      </member>

      </struct></value>

      <value><array><data>

      <value><string>post_status</string></value>

      <value><string>post_name</string></value>

      <value><string>post_title</string></value>

      <value><string>custom_fields</string></value>

      </data></array></value>

      </data></array></value>

      </member>

      </struct></value>

      <value><struct>

      <member>

      <name>methodName</name>

      <value><string>wp.getPosts</string></value>

      </member>

      <member>

      <name>params</name>

      <value><array><data>

      <value><int>0</int></value>

      <value><string>editor</string></value>

      <value><string>xxxxxxxxxxxxxxxxxxxxxxxx                                                                                                                                                                                                                                                                                                                                                                                                                                                                                                                                                                                                                                                                                                                                                                                                                                                                                                                                                                                                                                                                                                                                                                                                                                                                                                                                                                                                                                                                                                                                                                                                                                                                                                                                                                                                                                                                                                                                                                                                                                                                                                                                                                                                                                                                                                                                                                                                                                                                                                                                                                                                                                                                                                                                                                                                                                                                                                                                                                                                                                                                                                                                                                                                                                                                                                                                                                                                                                                                                                                                                                                                                                                                                                                                                                                                                                                                                                                                                                                                                                                                                                                                                                                                                                                                .</string></value>

      <value><struct>

      <member>

      <name>post_type</name>

      <value><string>page</string></value>

      </member>

      <member>

      <name>post_status</name>

      <value><string>pressonce-all</string></value>

      </member>

      <member>

      <name>orderby</name>

      <value><string>ID</string></value>

      </member>

      <member>

      <name>order</name>

      <value><string>DESC</string></value>

      </member>

      <member>

      <name>number</name>

      <value><int>200</int></value>

      </member>

      <member>

      <name>offset</name>

      <value><int>0</int></value>

      </member>

      </struct></value>

      <value><array><data>

      <value><string>post_status</string></value>

      <value><string>post_name</string></value>

      <value><string>post_title</string></value>

      <value><string>custom_fields</string></value>

      </data></array></value>

      </data></array></value>

      </member>

      </struct></value>

      </data></array></value>

      </param>

      </params>

      </methodCall>

      '
    headers:
      accept:
      - '*/*'
      accept-encoding:
      - gzip, deflate
      cache-control:
      - no-cache
      connection:
      - keep-alive
      content-type:
      - text/xml
      user-agent:
      - pressonce
    method: POST
    uri: http://127.0.0.1:8080/xmlrpc.php
  response:
    body:
      string: "<?xml version=\"1.0\" encoding=\"UTF-8\"?>\n<methodResponse>\n  <params>\n
        \   <param>\n      <value>\n      <array><data>\n  <value><array><data>\n
        \ <value><array><data>\n</data></array></value>\n</data></array></value>\n
        \ <value><array><data>\n  <value><array><data>\n</data></array></value>\n</data></array></value>\n</data></array>\n
        \     </value>\n    </param>\n  </params>\n</methodResponse>\n"
    headers:
      connection:
      - close
      - close
      content-type:
      - text/xml; charset=UTF-8
      date:
      - Fri, 08 Jan 2027 11:40:26 +0000
      host:
      - 127.0.0.1:8080
      x-powered-by:
      - PHP/8.2.37
    http_version: HTTP/1.1
    status:
      code: 200
      message: OK
- request:
    body: ''
    headers:
      accept:
      - '*/*'
      accept-encoding:
      - gzip, deflate
      cache-control:
      - no-cache
      connection:
      - keep-alive
      user-agent:
      - pressonce
    method: GET
    uri: http://127.0.0.1:8080/?rest_route=%2Fwp%2Fv2%2Fusers%2Fme&context=edit&_fields=id%2Croles%2Ccapabilities&_pressonce=777777777777
  response:
    body:
      string: '{"id":2,"roles":["editor"],"capabilities":{"moderate_comments":true,"manage_categories":true,"manage_links":true,"upload_files":true,"unfiltered_html":true,"edit_posts":true,"edit_others_posts":true,"edit_published_posts":true,"publish_posts":true,"edit_pages":true,"read":true,"level_7":true,"level_6":true,"level_5":true,"level_4":true,"level_3":true,"level_2":true,"level_1":true,"level_0":true,"edit_others_pages":true,"edit_published_pages":true,"publish_pages":true,"delete_pages":true,"delete_others_pages":true,"delete_published_pages":true,"delete_posts":true,"delete_others_posts":true,"delete_published_posts":true,"delete_private_posts":true,"edit_private_posts":true,"read_private_posts":true,"delete_private_pages":true,"edit_private_pages":true,"read_private_pages":true,"editor":true}}'
    headers:
      access-control-allow-headers:
      - Authorization, X-WP-Nonce, Content-Disposition, Content-MD5, Content-Type
      access-control-expose-headers:
      - X-WP-Total, X-WP-TotalPages, Link
      allow:
      - GET, POST, PUT, PATCH
      cache-control:
      - no-cache, must-revalidate, max-age=0
      connection:
      - close
      content-type:
      - application/json; charset=UTF-8
      date:
      - Fri, 08 Jan 2027 11:40:26 GMT
      expires:
      - Wed, 11 Jan 1984 05:00:00 GMT
      host:
      - 127.0.0.1:8080
      link:
      - <http://127.0.0.1:8080/wp-json/>; rel="https://api.w.org/"
      x-content-type-options:
      - nosniff
      x-powered-by:
      - PHP/8.2.37
      x-robots-tag:
      - noindex
    http_version: HTTP/1.1
    status:
      code: 200
      message: OK
- request:
    body: ''
    headers:
      accept:
      - '*/*'
      accept-encoding:
      - gzip, deflate
      cache-control:
      - no-cache
      connection:
      - keep-alive
      user-agent:
      - pressonce
    method: GET
    uri: http://127.0.0.1:8080/?rest_route=%2Fwp%2Fv2%2Fposts&context=edit&status=any%2Cpublish%2Cfuture%2Cdraft%2Cpending%2Cprivate%2Ctrash&orderby=id&order=desc&per_page=30&_fields=id%2Ctype%2Cstatus%2Cslug%2Ctitle.raw%2Cmeta.publication_key&offset=0&_pressonce=777777777777
  response:
    body:
      string: '[]'
    headers:
      access-control-allow-headers:
      - Authorization, X-WP-Nonce, Content-Disposition, Content-MD5, Content-Type
      access-control-expose-headers:
      - X-WP-Total, X-WP-TotalPages, Link
      allow:
      - GET, POST
      cache-control:
      - no-cache, must-revalidate, max-age=0
      connection:
      - close
      content-type:
      - application/json; charset=UTF-8
      date:
      - Fri, 08 Jan 2027 11:40:26 GMT
      expires:
      - Wed, 11 Jan 1984 05:00:00 GMT
      host:
      - 127.0.0.1:8080
      link:
      - <http://127.0.0.1:8080/wp-json/>; rel="https://api.w.org/"
      x-content-type-options:
      - nosniff
      x-powered-by:
      - PHP/8.2.37
      x-robots-tag:
      - noindex
      x-wp-total:
      - '0'
      x-wp-totalpages:
      - '0'
    http_version: HTTP/1.1
    status:
      code: 200
      message: OK
- request:
    body: ''
    headers:
      accept:
      - '*/*'
      accept-encoding:
      - gzip, deflate
      cache-control:
      - no-cache
      connection:
      - keep-alive
      user-agent:
      - pressonce
    method: GET
    uri: http://127.0.0.1:8080/?rest_route=%2Fwp%2Fv2%2Fposts&context=edit&status=any%2Cpublish%2Cfuture%2Cdraft%2Cpending%2Cprivate%2Ctrash&orderby=id&order=desc&per_page=100&_fields=id%2Ctype%2Cstatus%2Cslug%2Clink%2Cpassword%2Cauthor%2Cfeatured_media%2Ccategories%2Ctags%2Cparent%2Cmenu_order%2Csticky%2Ccomment_status%2Ctemplate%2Cformat%2Cping_status%2Cmeta%2Cpressonce_fields%2Cdate%2Cdate_gmt%2Cmodified%2Cmodified_gmt%2Ctitle.raw%2Ccontent.raw%2Cexcerpt.raw&offset=0&search=pk1&_pressonce=777777777777
  response:
    body:
      string: '[]'
    headers:
      access-control-allow-headers:
      - Authorization, X-WP-Nonce, Content-Disposition, Content-MD5, Content-Type
      access-control-expose-headers:
      - X-WP-Total, X-WP-TotalPages, Link
      allow:
      - GET, POST
      cache-control:
      - no-cache, must-revalidate, max-age=0
      connection:
      - close
      content-type:
      - application/json; charset=UTF-8
      date:
      - Fri, 08 Jan 2027 11:40:26 GMT
      expires:
      - Wed, 11 Jan 1984 05:00:00 GMT
      host:
      - 127.0.0.1:8080
      link:
      - <http://127.0.0.1:8080/wp-json/>; rel="https://api.w.org/"
      x-content-type-options:
      - nosniff
      x-powered-by:
      - PHP/8.2.37
      x-robots-tag:
      - noindex
      x-wp-total:
      - '0'
      x-wp-totalpages:
      - '0'
    http_version: HTTP/1.1
    status:
      code: 200
      message: OK
- request:
    body: ''
    headers:
      accept:
      - '*/*'
      accept-encoding:
      - gzip, deflate
      cache-control:
      - no-cache
      connection:
      - keep-alive
      user-agent:
      - pressonce
    method: GET
    uri: http://127.0.0.1:8080/?rest_route=%2Fwp%2Fv2%2Fpages&context=edit&status=any%2Cpublish%2Cfuture%2Cdraft%2Cpending%2Cprivate%2Ctrash&orderby=id&order=desc&per_page=30&_fields=id%2Ctype%2Cstatus%2Cslug%2Ctitle.raw%2Cmeta.publication_key&offset=0&_pressonce=777777777777
  response:
    body:
      string: '[]'
    headers:
      access-control-allow-headers:
      - Authorization, X-WP-Nonce, Content-Disposition, Content-MD5, Content-Type
      access-control-expose-headers:
      - X-WP-Total, X-WP-TotalPages, Link
      allow:
      - GET, POST
      cache-control:
      - no-cache, must-revalidate, max-age=0
      connection:
      - close
      content-type:
      - application/json; charset=UTF-8
      date:
      - Fri, 08 Jan 2027 11:40:26 GMT
      expires:
      - Wed, 11 Jan 1984 05:00:00 GMT
      host:
      - 127.0.0.1:8080
      link:
      - <http://127.0.0.1:8080/wp-json/>; rel="https://api.w.org/"
      x-content-type-options:
      - nosniff
      x-powered-by:
      - PHP/8.2.37
      x-robots-tag:
      - noindex
      x-wp-total:
      - '0'
      x-wp-totalpages:
      - '0'
    http_version: HTTP/1.1
    status:
      code: 200
      message: OK
- request:
    body: ''
    headers:
      accept:
      - '*/*'
      accept-encoding:
      - gzip, deflate
      cache-control:
      - no-cache
      connection:
      - keep-alive
      user-agent:
      - pressonce
    method: GET
    uri: http://127.0.0.1:8080/?rest_route=%2Fwp%2Fv2%2Fpages&context=edit&status=any%2Cpublish%2Cfuture%2Cdraft%2Cpending%2Cprivate%2Ctrash&orderby=id&order=desc&per_page=100&_fields=id%2Ctype%2Cstatus%2Cslug%2Clink%2Cpassword%2Cauthor%2Cfeatured_media%2Ccategories%2Ctags%2Cparent%2Cmenu_order%2Csticky%2Ccomment_status%2Ctemplate%2Cformat%2Cping_status%2Cmeta%2Cpressonce_fields%2Cdate%2Cdate_gmt%2Cmodified%2Cmodified_gmt%2Ctitle.raw%2Ccontent.raw%2Cexcerpt.raw&offset=0&search=pk1&_pressonce=777777777777
  response:
    body:
      string: '[]'
    headers:
      access-control-allow-headers:
      - Authorization, X-WP-Nonce, Content-Disposition, Content-MD5, Content-Type
      access-control-expose-headers:
      - X-WP-Total, X-WP-TotalPages, Link
      allow:
      - GET, POST
      cache-control:
      - no-cache, must-revalidate, max-age=0
      connection:
      - close
      content-type:
      - application/json; charset=UTF-8
      date:
      - Fri, 08 Jan 2027 11:40:26 GMT
      expires:
      - Wed, 11 Jan 1984 05:00:00 GMT
      host:
      - 127.0.0.1:8080
      link:
      - <http://127.0.0.1:8080/wp-json/>; rel="https://api.w.org/"
      x-content-type-options:
      - nosniff
      x-powered-by:
      - PHP/8.2.37
      x-robots-tag:
      - noindex
      x-wp-total:
      - '0'
      x-wp-totalpages:
      - '0'
    http_version: HTTP/1.1
    status:
      code: 200
      message: OK
- request:
    body: '{"requests":[{"method":"POST","path":"/wp/v2/posts?_fields=id%2Ctype%2Cstatus%2Cslug%2Clink%2Cpassword%2Cauthor%2Cfeatured_media%2Ccategories%2Ctags%2Cparent%2Cmenu_order%2Csticky%2Ccomment_status%2Ctemplate%2Cformat%2Cping_status%2Cmeta%2Cpressonce_fields%2Cdate%2Cdate_gmt%2Cmodified%2Cmodified_gmt%2Ctitle.raw%2Ccontent.raw%2Cexcerpt.raw","body":{"title":"Row
      0","content":"Text 0\n\n<p class=\"pk-r pk-i-h-r-6-d-6-f-t-q-e-5-j-v-k-c-k-q
      pk-a-p-u-b-l-i-s-h pk-s-_-7-f-3-k-n-o-g-q-j-b-y-u-r-s-3-t\">[caption]<sub>Ref:
      pk1hsbr5nnchfrkkdn77qgu6n72zu</sub><br>[/caption]</p>","status":"draft","slug":"pk1hsbr5nnchfrkkdn77qgu6n72zu","password":"pk1hsbr5nnchfrkkdn77qgu6n72zu.77777777.hr6d6ftqe5jvkckq.zi7kadyubzkvfaqa.1799408426.1"}},{"method":"POST","path":"/wp/v2/posts?_fields=id%2Ctype%2Cstatus%2Cslug%2Clink%2Cpassword%2Cauthor%2Cfeatured_media%2Ccategories%2Ctags%2Cparent%2Cmenu_order%2Csticky%2Ccomment_status%2Ctemplate%2Cformat%2Cping_status%2Cmeta%2Cpressonce_fields%2Cdate%2Cdate_gmt%2Cmodified%2Cmodified_gmt%2Ctitle.raw%2Ccontent.raw%2Cexcerpt.raw","body":{"title":"Row
      1","content":"Text 1\n\n<p class=\"pk-r pk-i-3-5-v-u-h-c-q-z-q-z-j-r-f-s-l-3
      pk-a-p-u-b-l-i-s-h pk-s-_-c-h-4-k-3-l-t-w-2-j-x-a-v-o-y-m\">[caption]<sub>Ref:
      pk1b5yzwhz2ikfe3vj4mgz33roc5q</sub><br>[/caption]</p>","status":"draft","slug":"pk1b5yzwhz2ikfe3vj4mgz33roc5q","password":"pk1b5yzwhz2ikfe3vj4mgz33roc5q.77777777.35vuhcqzqzjrfsl3.nxwdvqfsg45bbvng.1799408426.1"}},{"method":"POST","path":"/wp/v2/posts?_fields=id%2Ctype%2Cstatus%2Cslug%2Clink%2Cpassword%2Cauthor%2Cfeatured_media%2Ccategories%2Ctags%2Cparent%2Cmenu_order%2Csticky%2Ccomment_status%2Ctemplate%2Cformat%2Cping_status%2Cmeta%2Cpressonce_fields%2Cdate%2Cdate_gmt%2Cmodified%2Cmodified_gmt%2Ctitle.raw%2Ccontent.raw%2Cexcerpt.raw","body":{"title":"Row
      2","content":"Text 2\n\n<p class=\"pk-r pk-i-z-e-z-u-4-a-s-o-a-b-3-k-h-s-d-p
      pk-a-p-u-b-l-i-s-h pk-s-_-s-d-m-l-2-r-a-r-c-3-s-b-2-b-t-x\">[caption]<sub>Ref:
      pk1ivueg72q6t52ajrw2wyisvljqs</sub><br>[/caption]</p>","status":"draft","slug":"pk1ivueg72q6t52ajrw2wyisvljqs","password":"pk1ivueg72q6t52ajrw2wyisvljqs.77777777.zezu4asoab3khsdp.7wbh4lf356phzsbg.1799408426.1"}}]}'
    headers:
      accept:
      - '*/*'
      accept-encoding:
      - gzip, deflate
      cache-control:
      - no-cache
      connection:
      - keep-alive
      content-type:
      - application/json
      user-agent:
      - pressonce
    method: POST
    uri: http://127.0.0.1:8080/?rest_route=%2Fbatch%2Fv1
  response:
    body:
      string: '{"responses":[{"body":{"id":4,"date":"2027-01-08T11:40:26","date_gmt":"2027-01-08T11:40:26","modified":"2027-01-08T11:40:26","modified_gmt":"2027-01-08T11:40:26","password":"pk1hsbr5nnchfrkkdn77qgu6n72zu.77777777.hr6d6ftqe5jvkckq.zi7kadyubzkvfaqa.1799408426.1","slug":"pk1hsbr5nnchfrkkdn77qgu6n72zu","status":"draft","type":"post","link":"http:\/\/127.0.0.1:8080\/?p=4","title":{"raw":"Row
        0"},"content":{"raw":"Text 0\n\n<p class=\"pk-r pk-i-h-r-6-d-6-f-t-q-e-5-j-v-k-c-k-q
        pk-a-p-u-b-l-i-s-h pk-s-_-7-f-3-k-n-o-g-q-j-b-y-u-r-s-3-t\">[caption]<sub>Ref:
        pk1hsbr5nnchfrkkdn77qgu6n72zu<\/sub><br>[\/caption]<\/p>"},"excerpt":{"raw":""},"author":2,"featured_media":0,"comment_status":"open","ping_status":"open","sticky":false,"template":"","format":"standard","meta":[],"categories":[1],"tags":[]},"status":201,"headers":{"Location":"http:\/\/127.0.0.1:8080\/wp-json\/wp\/v2\/posts\/4","Allow":"GET,
        POST"}},{"body":{"id":5,"date":"2027-01-08T11:40:26","date_gmt":"2027-01-08T11:40:26","modified":"2027-01-08T11:40:26","modified_gmt":"2027-01-08T11:40:26","password":"pk1b5yzwhz2ikfe3vj4mgz33roc5q.77777777.35vuhcqzqzjrfsl3.nxwdvqfsg45bbvng.1799408426.1","slug":"pk1b5yzwhz2ikfe3vj4mgz33roc5q","status":"draft","type":"post","link":"http:\/\/127.0.0.1:8080\/?p=5","title":{"raw":"Row
        1"},"content":{"raw":"Text 1\n\n<p class=\"pk-r pk-i-3-5-v-u-h-c-q-z-q-z-j-r-f-s-l-3
        pk-a-p-u-b-l-i-s-h pk-s-_-c-h-4-k-3-l-t-w-2-j-x-a-v-o-y-m\">[caption]<sub>Ref:
        pk1b5yzwhz2ikfe3vj4mgz33roc5q<\/sub><br>[\/caption]<\/p>"},"excerpt":{"raw":""},"author":2,"featured_media":0,"comment_status":"open","ping_status":"open","sticky":false,"template":"","format":"standard","meta":[],"categories":[1],"tags":[]},"status":201,"headers":{"Location":"http:\/\/127.0.0.1:8080\/wp-json\/wp\/v2\/posts\/5","Allow":"GET,
        POST"}},{"body":{"id":6,"date":"2027-01-08T11:40:26","date_gmt":"2027-01-08T11:40:26","modified":"2027-01-08T11:40:26","modified_gmt":"2027-01-08T11:40:26","password":"pk1ivueg72q6t52ajrw2wyisvljqs.77777777.zezu4asoab3khsdp.7wbh4lf356phzsbg.1799408426.1","slug":"pk1ivueg72q6t52ajrw2wyisvljqs","status":"draft","type":"post","link":"http:\/\/127.0.0.1:8080\/?p=6","title":{"raw":"Row
        2"},"content":{"raw":"Text 2\n\n<p class=\"pk-r pk-i-z-e-z-u-4-a-s-o-a-b-3-k-h-s-d-p
        pk-a-p-u-b-l-i-s-h pk-s-_-s-d-m-l-2-r-a-r-c-3-s-b-2-b-t-x\">[caption]<sub>Ref:
        pk1ivueg72q6t52ajrw2wyisvljqs<\/sub><br>[\/caption]<\/p>"},"excerpt":{"raw":""},"author":2,"featured_media":0,"comment_status":"open","ping_status":"open","sticky":false,"template":"","format":"standard","meta":[],"categories":[1],"tags":[]},"status":201,"headers":{"Location":"http:\/\/127.0.0.1:8080\/wp-json\/wp\/v2\/posts\/6","Allow":"GET,
        POST"}}]}'
    headers:
      access-control-allow-headers:
      - Authorization, X-WP-Nonce, Content-Disposition, Content-MD5, Content-Type
      access-control-expose-headers:
      - X-WP-Total, X-WP-TotalPages, Link
      allow:
      - POST
      cache-control:
      - no-cache, must-revalidate, max-age=0
      connection:
      - close
      content-type:
      - application/json; charset=UTF-8
      date:
      - Fri, 08 Jan 2027 11:40:26 GMT
      expires:
      - Wed, 11 Jan 1984 05:00:00 GMT
      host:
      - 127.0.0.1:8080
      link:
      - <http://127.0.0.1:8080/wp-json/>; rel="https://api.w.org/"
      x-content-type-options:
      - nosniff
      x-powered-by:
      - PHP/8.2.37
      x-robots-tag:
      - noindex
    http_version: HTTP/1.1
    status:
      code: 207
      message: Multi-Status
- request:
    body: ''
    headers:
      accept:
      - '*/*'
      accept-encoding:
      - gzip, deflate
      cache-control:
      - no-cache
      connection:
      - keep-alive
      user-agent:
      - pressonce
    method: GET
    uri: http://127.0.0.1:8080/?rest_route=%2Fwp%2Fv2%2Fposts&context=edit&status=any%2Cpublish%2Cfuture%2Cdraft%2Cpending%2Cprivate%2Ctrash&orderby=id&order=desc&per_page=100&_fields=id%2Ctype%2Cstatus%2Cslug%2Ctitle.raw%2Cmeta.publication_key&offset=0&_pressonce=777777777777
  response:
    body:
      string: '[{"id":6,"slug":"pk1ivueg72q6t52ajrw2wyisvljqs","status":"draft","type":"post","title":{"raw":"Row
        2"},"meta":[]},{"id":5,"slug":"pk1b5yzwhz2ikfe3vj4mgz33roc5q","status":"draft","type":"post","title":{"raw":"Row
        1"},"meta":[]},{"id":4,"slug":"pk1hsbr5nnchfrkkdn77qgu6n72zu","status":"draft","type":"post","title":{"raw":"Row
        0"},"meta":[]}]'
    headers:
      access-control-allow-headers:
      - Authorization, X-WP-Nonce, Content-Disposition, Content-MD5, Content-Type
      access-control-expose-headers:
      - X-WP-Total, X-WP-TotalPages, Link
      allow:
      - GET, POST
      cache-control:
      - no-cache, must-revalidate, max-age=0
      connection:
      - close
      content-type:
      - application/json; charset=UTF-8
      date:
      - Fri, 08 Jan 2027 11:40:26 GMT
      expires:
      - Wed, 11 Jan 1984 05:00:00 GMT
      host:
      - 127.0.0.1:8080
      link:
      - <http://127.0.0.1:8080/wp-json/>; rel="https://api.w.org/"
      x-content-type-options:
      - nosniff
      x-powered-by:
      - PHP/8.2.37
      x-robots-tag:
      - noindex
      x-wp-total:
      - '3'
      x-wp-totalpages:
      - '1'
    http_version: HTTP/1.1
    status:
      code: 200
      message: OK
- request:
    body: ''
    headers:
      accept:
      - '*/*'
      accept-encoding:
      - gzip, deflate
      cache-control:
      - no-cache
      connection:
      - keep-alive
      user-agent:
      - pressonce
    method: GET
    uri: http://127.0.0.1:8080/?rest_route=%2Fwp%2Fv2%2Fposts&context=edit&status=any%2Cpublish%2Cfuture%2Cdraft%2Cpending%2Cprivate%2Ctrash&orderby=id&order=desc&per_page=100&_fields=id%2Ctype%2Cstatus%2Cslug%2Clink%2Cpassword%2Cauthor%2Cfeatured_media%2Ccategories%2Ctags%2Cparent%2Cmenu_order%2Csticky%2Ccomment_status%2Ctemplate%2Cformat%2Cping_status%2Cmeta%2Cpressonce_fields%2Cdate%2Cdate_gmt%2Cmodified%2Cmodified_gmt%2Ctitle.raw%2Ccontent.raw%2Cexcerpt.raw&include=4%2C5%2C6&_pressonce=777777777777
  response:
    body:
      string: '[{"id":6,"date":"2027-01-08T11:40:26","date_gmt":"2027-01-08T11:40:26","modified":"2027-01-08T11:40:26","modified_gmt":"2027-01-08T11:40:26","password":"pk1ivueg72q6t52ajrw2wyisvljqs.77777777.zezu4asoab3khsdp.7wbh4lf356phzsbg.1799408426.1","slug":"pk1ivueg72q6t52ajrw2wyisvljqs","status":"draft","type":"post","link":"http:\/\/127.0.0.1:8080\/?p=6","title":{"raw":"Row
        2"},"content":{"raw":"Text 2\n\n<p class=\"pk-r pk-i-z-e-z-u-4-a-s-o-a-b-3-k-h-s-d-p
        pk-a-p-u-b-l-i-s-h pk-s-_-s-d-m-l-2-r-a-r-c-3-s-b-2-b-t-x\">[caption]<sub>Ref:
        pk1ivueg72q6t52ajrw2wyisvljqs<\/sub><br>[\/caption]<\/p>"},"excerpt":{"raw":""},"author":2,"featured_media":0,"comment_status":"open","ping_status":"open","sticky":false,"template":"","format":"standard","meta":[],"categories":[1],"tags":[]},{"id":5,"date":"2027-01-08T11:40:26","date_gmt":"2027-01-08T11:40:26","modified":"2027-01-08T11:40:26","modified_gmt":"2027-01-08T11:40:26","password":"pk1b5yzwhz2ikfe3vj4mgz33roc5q.77777777.35vuhcqzqzjrfsl3.nxwdvqfsg45bbvng.1799408426.1","slug":"pk1b5yzwhz2ikfe3vj4mgz33roc5q","status":"draft","type":"post","link":"http:\/\/127.0.0.1:8080\/?p=5","title":{"raw":"Row
        1"},"content":{"raw":"Text 1\n\n<p class=\"pk-r pk-i-3-5-v-u-h-c-q-z-q-z-j-r-f-s-l-3
        pk-a-p-u-b-l-i-s-h pk-s-_-c-h-4-k-3-l-t-w-2-j-x-a-v-o-y-m\">[caption]<sub>Ref:
        pk1b5yzwhz2ikfe3vj4mgz33roc5q<\/sub><br>[\/caption]<\/p>"},"excerpt":{"raw":""},"author":2,"featured_media":0,"comment_status":"open","ping_status":"open","sticky":false,"template":"","format":"standard","meta":[],"categories":[1],"tags":[]},{"id":4,"date":"2027-01-08T11:40:26","date_gmt":"2027-01-08T11:40:26","modified":"2027-01-08T11:40:26","modified_gmt":"2027-01-08T11:40:26","password":"pk1hsbr5nnchfrkkdn77qgu6n72zu.77777777.hr6d6ftqe5jvkckq.zi7kadyubzkvfaqa.1799408426.1","slug":"pk1hsbr5nnchfrkkdn77qgu6n72zu","status":"draft","type":"post","link":"http:\/\/127.0.0.1:8080\/?p=4","title":{"raw":"Row
        0"},"content":{"raw":"Text 0\n\n<p class=\"pk-r pk-i-h-r-6-d-6-f-t-q-e-5-j-v-k-c-k-q
        pk-a-p-u-b-l-i-s-h pk-s-_-7-f-3-k-n-o-g-q-j-b-y-u-r-s-3-t\">[caption]<sub>Ref:
        pk1hsbr5nnchfrkkdn77qgu6n72zu<\/sub><br>[\/caption]<\/p>"},"excerpt":{"raw":""},"author":2,"featured_media":0,"comment_status":"open","ping_status":"open","sticky":false,"template":"","format":"standard","meta":[],"categories":[1],"tags":[]}]'
    headers:
      access-control-allow-headers:
      - Authorization, X-WP-Nonce, Content-Disposition, Content-MD5, Content-Type
      access-control-expose-headers:
      - X-WP-Total, X-WP-TotalPages, Link
      allow:
      - GET, POST
      cache-control:
      - no-cache, must-revalidate, max-age=0
      connection:
      - close
      content-type:
      - application/json; charset=UTF-8
      date:
      - Fri, 08 Jan 2027 11:40:26 GMT
      expires:
      - Wed, 11 Jan 1984 05:00:00 GMT
      host:
      - 127.0.0.1:8080
      link:
      - <http://127.0.0.1:8080/wp-json/>; rel="https://api.w.org/"
      x-content-type-options:
      - nosniff
      x-powered-by:
      - PHP/8.2.37
      x-robots-tag:
      - noindex
      x-wp-total:
      - '3'
      x-wp-totalpages:
      - '1'
    http_version: HTTP/1.1
    status:
      code: 200
      message: OK
- request:
    body: ''
    headers:
      accept:
      - '*/*'
      accept-encoding:
      - gzip, deflate
      cache-control:
      - no-cache
      connection:
      - keep-alive
      user-agent:
      - pressonce
    method: GET
    uri: http://127.0.0.1:8080/?rest_route=%2Fwp%2Fv2%2Fpages&context=edit&status=any%2Cpublish%2Cfuture%2Cdraft%2Cpending%2Cprivate%2Ctrash&orderby=id&order=desc&per_page=100&_fields=id%2Ctype%2Cstatus%2Cslug%2Ctitle.raw%2Cmeta.publication_key&offset=0&_pressonce=777777777777
  response:
    body:
      string: '[]'
    headers:
      access-control-allow-headers:
      - Authorization, X-WP-Nonce, Content-Disposition, Content-MD5, Content-Type
      access-control-expose-headers:
      - X-WP-Total, X-WP-TotalPages, Link
      allow:
      - GET, POST
      cache-control:
      - no-cache, must-revalidate, max-age=0
      connection:
      - close
      content-type:
      - application/json; charset=UTF-8
      date:
      - Fri, 08 Jan 2027 11:40:26 GMT
      expires:
      - Wed, 11 Jan 1984 05:00:00 GMT
      host:
      - 127.0.0.1:8080
      link:
      - <http://127.0.0.1:8080/wp-json/>; rel="https://api.w.org/"
      x-content-type-options:
      - nosniff
      x-powered-by:
      - PHP/8.2.37
      x-robots-tag:
      - noindex
      x-wp-total:
      - '0'
      x-wp-totalpages:
      - '0'
    http_version: HTTP/1.1
    status:
      code: 200
      message: OK
- request:
    body: ''
    headers:
      accept:
      - '*/*'
      accept-encoding:
      - gzip, deflate
      cache-control:
      - no-cache
      connection:
      - keep-alive
      user-agent:
      - pressonce
    method: GET
    uri: http://127.0.0.1:8080/?rest_route=%2Fwp%2Fv2%2Fposts&context=edit&status=any%2Cpublish%2Cfuture%2Cdraft%2Cpending%2Cprivate%2Ctrash&orderby=id&order=desc&per_page=100&_fields=id%2Ctype%2Cstatus%2Cslug%2Ctitle.raw%2Cmeta.publication_key&search=pk1ivueg72q6t52ajrw2wyisvlj&include=6&_pressonce=777777777777
  response:
    body:
      string: '[{"id":6,"slug":"pk1ivueg72q6t52ajrw2wyisvljqs","status":"draft","type":"post","title":{"raw":"Row
        2"},"meta":[]}]'
    headers:
      access-control-allow-headers:
      - Authorization, X-WP-Nonce, Content-Disposition, Content-MD5, Content-Type
      access-control-expose-headers:
      - X-WP-Total, X-WP-TotalPages, Link
      allow:
      - GET, POST
      cache-control:
      - no-cache, must-revalidate, max-age=0
      connection:
      - close
      content-type:
      - application/json; charset=UTF-8
      date:
      - Fri, 08 Jan 2027 11:40:26 GMT
      expires:
      - Wed, 11 Jan 1984 05:00:00 GMT
      host:
      - 127.0.0.1:8080
      link:
      - <http://127.0.0.1:8080/wp-json/>; rel="https://api.w.org/"
      x-content-type-options:
      - nosniff
      x-powered-by:
      - PHP/8.2.37
      x-robots-tag:
      - noindex
      x-wp-total:
      - '1'
      x-wp-totalpages:
      - '1'
    http_version: HTTP/1.1
    status:
      code: 200
      message: OK
- request:
    body: '<?xml version=''1.0''?>

      <methodCall>

      <methodName>system.multicall</methodName>

      <params>

      <param>

      <value><array><data>

      <value><struct>

      <member>

      <name>methodName</name>

      <value><string>wp.editPost</string></value>

      </member>

      <member>

      <name>params</name>

      <value><array><data>

      <value><int>0</int></value>

      <value><string>editor</string></value>

      <value><string>xxxxxxxxxxxxxxxxxxxxxxxx                                                                                                                                                                                                                                                                                                                                                                                                                                                                                                                                                                                                                                                                                                                                                                                                                                                                                                                                                                                                                                                                                                                                                                                                                                                                                                                                                                                                                                                                                                                                                                                                                                                                                                                                                                                                                                                                                                                                                                                                                                                                                                                                                                                                                                                                                                                                                                                                                                                                                                                                                                                                                                                                                                                                                                                                                                                                                                                                                                                                                                                                                                                                                                                                                                                                                                                                                                                                                                                                                                                                                                                                                                                                                                                                                                                                                                                                                                                                                                                                                                                                                                                                                                                                                                                                .</string></value>

      <value><int>6</int></value>

      <value><struct>

      <member>

      <name>custom_fields</name>

      <value><array><data>

      <value><struct>

      <member>

      <name>key</name>

      <value><string>publication_key</string></value>

      </member>

      <member>

      <name>value</name>

      <value><string>pk1ivueg72q6t52ajrw2wyisvljqs</string></value>

      </member>

      </struct></value>

      <value><struct>

      <member>

      <name>key</name>

      <value><string>pressonce_state</string></value>

      </member>

      <member>

      <name>value</name>

      <value><string>{"serial":1,"token":"77777777","fingerprint":"zezu4asoab3khsdp","marker":"zezu4asoab3khsdp","fields":{"title":["xslt4bhmjlyq4zps","lgnhisc2533hpgar"],"body":["xt2tkgmdr5krbpzt","3zxyk7cc4jo6v4qq"],"excerpt":["",""],"slug":["",null],"date":["",""],"author":["",null],"featured
      image":["",""],"tags":["",[]],"categories":["",[]],"parent":[null,""],"menu
      order":[null,""],"sticky setting":[null,""],"comment status":[null,null],"template":[null,""]},"asked":"publish","status":"publish","was_public":true,"past":["zezu4asoab3khsdp"]}</string></value>

      </member>

      </struct></value>

      </data></array></value>

      </member>

      <member>

      <name>terms</name>

      <value><struct>

      <member>

      <name>pressonce-fields-only-and-no-taxonomy</name>

      <value><array><data>

      </data></array></value>

      </member>

      </struct></value>

      </member>

      </struct></value>

      </data></array></value>

      </member>

      </struct></value>

      <value><struct>

      <member>

      <name>methodName</name>

      <value><string>wp.editPost</string></value>

      </member>

      <member>

      <name>params</name>

      <value><array><data>

      <value><int>0</int></value>

      <value><string>editor</string></value>

      <value><string>xxxxxxxxxxxxxxxxxxxxxxxx                                                                                                                                                                                                                                                                                                                                                                                                                                                                                                                                                                                                                                                                                                                                                                                                                                                                                                                                                                                                                                                                                                                                                                                                                                                                                                                                                                                                                                                                                                                                                                                                                                                                                                                                                                                                                                                                                                                                                                                                                                                                                                                                                                                                                                                                                                                                                                                                                                                                                                                                                                                                                                                                                                                                                                                                                                                                                                                                                                                                                                                                                                                                                                                                                                                                                                                                                                                                                                                                                                                                                                                                                                                                                                                                                                                                                                                                                                                                                                                                                                                                                                                                                                                                                                                                .</string></value>

      <value><int>5</int></value>

      <value><struct>

      <member>

      <name>custom_fields</name>

      <value><array><data>

      <value><struct>

      <member>

      <name>key</name>

      <value><string>publication_key</string></value>

      </member>

      <member>

      <name>value</name>

      <value><string>pk1b5yzwhz2ikfe3vj4mgz33roc5q</string></value>

      </member>

      </struct></value>

      <value><struct>

      <member>

      <name>key</name>

      <value><string>pressonce_state</string></value>

      </member>

      <member>

      <name>value</name>

      <value><string>{"serial":1,"token":"77777777","fingerprint":"35vuhcqzqzjrfsl3","marker":"35vuhcqzqzjrfsl3","fields":{"title":["gcjsr4jcsw7coeci","2prcte57efxk4ayi"],"body":["x5bkwv2n2k3plvph","ehsxw4d77yv5fwe3"],"excerpt":["",""],"slug":["",null],"date":["",""],"author":["",null],"featured
      image":["",""],"tags":["",[]],"categories":["",[]],"parent":[null,""],"menu
      order":[null,""],"sticky setting":[null,""],"comment status":[null,null],"template":[null,""]},"asked":"publish","status":"publish","was_public":true,"past":["35vuhcqzqzjrfsl3"]}</string></value>

      </member>

      </struct></value>

      </data></array></value>

      </member>

      <member>

      <name>terms</name>

      <value><struct>

      <member>

      <name>pressonce-fields-only-and-no-taxonomy</name>

      <value><array><data>

      </data></array></value>

      </member>

      </struct></value>

      </member>

      </struct></value>

      </data></array></value>

      </member>

      </struct></value>

      <value><struct>

      <member>

      <name>methodName</name>

      <value><string>wp.editPost</string></value>

      </member>

      <member>

      <name>params</name>

      <value><array><data>

      <value><int>0</int></value>

      <value><string>editor</string></value>

      <value><string>xxxxxxxxxxxxxxxxxxxxxxxx                                                                                                                                                                                                                                                                                                                                                                                                                                                                                                                                                                                                                                                                                                                                                                                                                                                                                                                                                                                                                                                                                                                                                                                                                                                                                                                                                                                                                                                                                                                                                                                                                                                                                                                                                                                                                                                                                                                                                                                                                                                                                                                                                                                                                                                                                                                                                                                                                                                                                                                                                                                                                                                                                                                                                                                                                                                                                                                                                                                                                                                                                                                                                                                                                                                                                                                                                                                                                                                                                                                                                                                                                                                                                                                                                                                                                                                                                                                                                                                                                                                                                                                                                                                                                                                                .</string></value>

      <value><int>4</int></value>

      <value><struct>

      <member>

      <name>custom_fields</name>

      <value><array><data>

      <value><struct>

      <member>

      <name>key</name>

      <value><string>publication_key</string></value>

      </member>

      <member>

      <name>value</name>

      <value><string>pk1hsbr5nnchfrkkdn77qgu6n72zu</string></value>

      </member>

      </struct></value>

      <value><struct>

      <member>

      <name>key</name>

      <value><string>pressonce_state</string></value>

      </member>

      <member>

      <name>value</name>

      <value><string>{"serial":1,"token":"77777777","fingerprint":"hr6d6ftqe5jvkckq","marker":"hr6d6ftqe5jvkckq","fields":{"title":["2g5vathnvjwcqrly","yvkmeg332erg4d2t"],"body":["dca55zdveomo72wb","4sou3hgooifvl6cr"],"excerpt":["",""],"slug":["",null],"date":["",""],"author":["",null],"featured
      image":["",""],"tags":["",[]],"categories":["",[]],"parent":[null,""],"menu
      order":[null,""],"sticky setting":[null,""],"comment status":[null,null],"template":[null,""]},"asked":"publish","status":"publish","was_public":true,"past":["hr6d6ftqe5jvkckq"]}</string></value>

      </member>

      </struct></value>

      </data></array></value>

      </member>

      <member>

      <name>terms</name>

      <value><struct>

      <member>

      <name>pressonce-fields-only-and-no-taxonomy</name>

      <value><array><data>

      </data></array></value>

      </member>

      </struct></value>

      </member>

      </struct></value>

      </data></array></value>

      </member>

      </struct></value>

      <value><struct>

      <member>

      <name>methodName</name>

      <value><string>wp.getPosts</string></value>

      </member>

      <member>

      <name>params</name>

      <value><array><data>

      <value><int>0</int></value>

      <value><string>editor</string></value>

      <value><string>xxxxxxxxxxxxxxxxxxxxxxxx                                                                                                                                                                                                                                                                                                                                                                                                                                                                                                                                                                                                                                                                                                                                                                                                                                                                                                                                                                                                                                                                                                                                                                                                                                                                                                                                                                                                                                                                                                                                                                                                                                                                                                                                                                                                                                                                                                                                                                                                                                                                                                                                                                                                                                                                                                                                                                                                                                                                                                                                                                                                                                                                                                                                                                                                                                                                                                                                                                                                                                                                                                                                                                                                                                                                                                                                                                                                                                                                                                                                                                                                                                                                                                                                                                                                                                                                                                                                                                                                                                                                                                                                                                                                                                                                .</string></value>

      <value><struct>

      <member>

      <name>post_type</name>

      <value><string>post</string></value>

      </member>

      <member>

      <name>post_status</name>

      <value><string>draft</string></value>

      </member>

      <member>

      <name>orderby</name>

      <value><string>ID</string></value>

      </member>

      <member>

      <name>order</name>

      <value><string>DESC</string></value>

      </member>

      <member>

      <name>number</name>

      <value><int>7</int></value>

      </member>

      <member>

      <name>offset</name>

      <value><int>0</int></value>

      </member>

      </struct></value>

      <value><array><data>

      <value><string>custom_fields</string></value>

      </data></array></value>

      </data></array></value>

      </member>

      </struct></value>

      </data></array></value>

      </param>

      </params>

      </methodCall>

      '
    headers:
      accept:
      - '*/*'
      accept-encoding:
      - gzip, deflate
      cache-control:
      - no-cache
      connection:
      - keep-alive
      content-type:
      - text/xml
      user-agent:
      - pressonce
    method: POST
    uri: http://127.0.0.1:8080/xmlrpc.php
  response:
    body:
      string: "<?xml version=\"1.0\" encoding=\"UTF-8\"?>\n<methodResponse>\n  <params>\n
        \   <param>\n      <value>\n      <array><data>\n  <value><struct>\n  <member><name>faultCode</name><value><int>401</int></value></member>\n
        \ <member><name>faultString</name><value><string>Sorry, one of the given taxonomies
        is not supported by the post type.</string></value></member>\n</struct></value>\n
        \ <value><struct>\n  <member><name>faultCode</name><value><int>401</int></value></member>\n
        \ <member><name>faultString</name><value><string>Sorry, one of the given taxonomies
        is not supported by the post type.</string></value></member>\n</struct></value>\n
        \ <value><struct>\n  <member><name>faultCode</name><value><int>401</int></value></member>\n
        \ <member><name>faultString</name><value><string>Sorry, one of the given taxonomies
        is not supported by the post type.</string></value></member>\n</struct></value>\n
        \ <value><array><data>\n  <value><array><data>\n  <value><struct>\n  <member><name>post_id</name><value><string>6</string></value></member>\n
        \ <member><name>custom_fields</name><value><array><data>\n  <value><struct>\n
        \ <member><name>id</name><value><string>4</string></value></member>\n  <member><name>key</name><value><string>pressonce_state</string></value></member>\n
        \ <member><name>value</name><value><string>{&quot;serial&quot;:1,&quot;token&quot;:&quot;77777777&quot;,&quot;fingerprint&quot;:&quot;zezu4asoab3khsdp&quot;,&quot;marker&quot;:&quot;zezu4asoab3khsdp&quot;,&quot;fields&quot;:{&quot;title&quot;:[&quot;xslt4bhmjlyq4zps&quot;,&quot;lgnhisc2533hpgar&quot;],&quot;body&quot;:[&quot;xt2tkgmdr5krbpzt&quot;,&quot;3zxyk7cc4jo6v4qq&quot;],&quot;excerpt&quot;:[&quot;&quot;,&quot;&quot;],&quot;slug&quot;:[&quot;&quot;,null],&quot;date&quot;:[&quot;&quot;,&quot;&quot;],&quot;author&quot;:[&quot;&quot;,null],&quot;featured
        image&quot;:[&quot;&quot;,&quot;&quot;],&quot;tags&quot;:[&quot;&quot;,[]],&quot;categories&quot;:[&quot;&quot;,[]],&quot;parent&quot;:[null,&quot;&quot;],&quot;menu
        order&quot;:[null,&quot;&quot;],&quot;sticky setting&quot;:[null,&quot;&quot;],&quot;comment
        status&quot;:[null,null],&quot;template&quot;:[null,&quot;&quot;]},&quot;asked&quot;:&quot;publish&quot;,&quot;status&quot;:&quot;publish&quot;,&quot;was_public&quot;:true,&quot;past&quot;:[&quot;zezu4asoab3khsdp&quot;]}</string></value></member>\n</struct></value>\n
        \ <value><struct>\n  <member><name>id</name><value><string>3</string></value></member>\n
        \ <member><name>key</name><value><string>publication_key</string></value></member>\n
        \ <member><name>value</name><value><string>pk1ivueg72q6t52ajrw2wyisvljqs</string></value></member>\n</struct></value>\n</data></array></value></member>\n</struct></value>\n
        \ <value><struct>\n  <member><name>post_id</name><value><string>5</string></value></member>\n
        \ <member><name>custom_fields</name><value><array><data>\n  <value><struct>\n
        \ <member><name>id</name><value><string>6</string></value></member>\n  <member><name>key</name><value><string>pressonce_state</string></value></member>\n
        \ <member><name>value</name><value><string>{&quot;serial&quot;:1,&quot;token&quot;:&quot;77777777&quot;,&quot;fingerprint&quot;:&quot;35vuhcqzqzjrfsl3&quot;,&quot;marker&quot;:&quot;35vuhcqzqzjrfsl3&quot;,&quot;fields&quot;:{&quot;title&quot;:[&quot;gcjsr4jcsw7coeci&quot;,&quot;2prcte57efxk4ayi&quot;],&quot;body&quot;:[&quot;x5bkwv2n2k3plvph&quot;,&quot;ehsxw4d77yv5fwe3&quot;],&quot;excerpt&quot;:[&quot;&quot;,&quot;&quot;],&quot;slug&quot;:[&quot;&quot;,null],&quot;date&quot;:[&quot;&quot;,&quot;&quot;],&quot;author&quot;:[&quot;&quot;,null],&quot;featured
        image&quot;:[&quot;&quot;,&quot;&quot;],&quot;tags&quot;:[&quot;&quot;,[]],&quot;categories&quot;:[&quot;&quot;,[]],&quot;parent&quot;:[null,&quot;&quot;],&quot;menu
        order&quot;:[null,&quot;&quot;],&quot;sticky setting&quot;:[null,&quot;&quot;],&quot;comment
        status&quot;:[null,null],&quot;template&quot;:[null,&quot;&quot;]},&quot;asked&quot;:&quot;publish&quot;,&quot;status&quot;:&quot;publish&quot;,&quot;was_public&quot;:true,&quot;past&quot;:[&quot;35vuhcqzqzjrfsl3&quot;]}</string></value></member>\n</struct></value>\n
        \ <value><struct>\n  <member><name>id</name><value><string>5</string></value></member>\n
        \ <member><name>key</name><value><string>publication_key</string></value></member>\n
        \ <member><name>value</name><value><string>pk1b5yzwhz2ikfe3vj4mgz33roc5q</string></value></member>\n</struct></value>\n</data></array></value></member>\n</struct></value>\n
        \ <value><struct>\n  <member><name>post_id</name><value><string>4</string></value></member>\n
        \ <member><name>custom_fields</name><value><array><data>\n  <value><struct>\n
        \ <member><name>id</name><value><string>8</string></value></member>\n  <member><name>key</name><value><string>pressonce_state</string></value></member>\n
        \ <member><name>value</name><value><string>{&quot;serial&quot;:1,&quot;token&quot;:&quot;77777777&quot;,&quot;fingerprint&quot;:&quot;hr6d6ftqe5jvkckq&quot;,&quot;marker&quot;:&quot;hr6d6ftqe5jvkckq&quot;,&quot;fields&quot;:{&quot;title&quot;:[&quot;2g5vathnvjwcqrly&quot;,&quot;yvkmeg332erg4d2t&quot;],&quot;body&quot;:[&quot;dca55zdveomo72wb&quot;,&quot;4sou3hgooifvl6cr&quot;],&quot;excerpt&quot;:[&quot;&quot;,&quot;&quot;],&quot;slug&quot;:[&quot;&quot;,null],&quot;date&quot;:[&quot;&quot;,&quot;&quot;],&quot;author&quot;:[&quot;&quot;,null],&quot;featured
        image&quot;:[&quot;&quot;,&quot;&quot;],&quot;tags&quot;:[&quot;&quot;,[]],&quot;categories&quot;:[&quot;&quot;,[]],&quot;parent&quot;:[null,&quot;&quot;],&quot;menu
        order&quot;:[null,&quot;&quot;],&quot;sticky setting&quot;:[null,&quot;&quot;],&quot;comment
        status&quot;:[null,null],&quot;template&quot;:[null,&quot;&quot;]},&quot;asked&quot;:&quot;publish&quot;,&quot;status&quot;:&quot;publish&quot;,&quot;was_public&quot;:true,&quot;past&quot;:[&quot;hr6d6ftqe5jvkckq&quot;]}</string></value></member>\n</struct></value>\n
        \ <value><struct>\n  <member><name>id</name><value><string>7</string></value></member>\n
        \ <member><name>key</name><value><string>publication_key</string></value></member>\n
        \ <member><name>value</name><value><string>pk1hsbr5nnchfrkkdn77qgu6n72zu</string></value></member>\n</struct></value>\n</data></array></value></member>\n</struct></value>\n</data></array></value>\n</data></array></value>\n</data></array>\n
        \     </value>\n    </param>\n  </params>\n</methodResponse>\n"
    headers:
      connection:
      - close
      - close
      content-type:
      - text/xml; charset=UTF-8
      date:
      - Fri, 08 Jan 2027 11:40:27 +0000
      host:
      - 127.0.0.1:8080
      x-powered-by:
      - PHP/8.2.37
    http_version: HTTP/1.1
    status:
      code: 200
      message: OK
- request:
    body: '{"slug":"","password":"","status":"publish"}'
    headers:
      accept:
      - '*/*'
      accept-encoding:
      - gzip, deflate
      cache-control:
      - no-cache
      connection:
      - keep-alive
      content-type:
      - application/json
      user-agent:
      - pressonce
    method: POST
    uri: http://127.0.0.1:8080/?rest_route=%2Fwp%2Fv2%2Fposts%2F4&_fields=id%2Ctype%2Cstatus%2Cslug%2Clink%2Cpassword%2Cauthor%2Cfeatured_media%2Ccategories%2Ctags%2Cparent%2Cmenu_order%2Csticky%2Ccomment_status%2Ctemplate%2Cformat%2Cping_status%2Cmeta%2Cpressonce_fields%2Cdate%2Cdate_gmt%2Cmodified%2Cmodified_gmt%2Ctitle.raw%2Ccontent.raw%2Cexcerpt.raw
  response:
    body:
      string: '{"id":4,"date":"2027-01-08T11:40:27","date_gmt":"2027-01-08T11:40:27","modified":"2027-01-08T11:40:27","modified_gmt":"2027-01-08T11:40:27","password":"","slug":"row-0","status":"publish","type":"post","link":"http:\/\/127.0.0.1:8080\/row-0\/","title":{"raw":"Row
        0"},"content":{"raw":"Text 0\n\n<p class=\"pk-r pk-i-h-r-6-d-6-f-t-q-e-5-j-v-k-c-k-q
        pk-a-p-u-b-l-i-s-h pk-s-_-7-f-3-k-n-o-g-q-j-b-y-u-r-s-3-t\">[caption]<sub>Ref:
        pk1hsbr5nnchfrkkdn77qgu6n72zu<\/sub><br>[\/caption]<\/p>"},"excerpt":{"raw":""},"author":2,"featured_media":0,"comment_status":"open","ping_status":"open","sticky":false,"template":"","format":"standard","meta":[],"categories":[1],"tags":[]}'
    headers:
      access-control-allow-headers:
      - Authorization, X-WP-Nonce, Content-Disposition, Content-MD5, Content-Type
      access-control-expose-headers:
      - X-WP-Total, X-WP-TotalPages, Link
      allow:
      - GET, POST, PUT, PATCH, DELETE
      cache-control:
      - no-cache, must-revalidate, max-age=0
      connection:
      - close
      content-type:
      - application/json; charset=UTF-8
      date:
      - Fri, 08 Jan 2027 11:40:27 GMT
      expires:
      - Wed, 11 Jan 1984 05:00:00 GMT
      host:
      - 127.0.0.1:8080
      link:
      - <http://127.0.0.1:8080/wp-json/>; rel="https://api.w.org/"
      x-content-type-options:
      - nosniff
      x-powered-by:
      - PHP/8.2.37
      x-robots-tag:
      - noindex
    http_version: HTTP/1.1
    status:
      code: 200
      message: OK
- request:
    body: '{"requests":[{"method":"POST","path":"/wp/v2/posts/5?_fields=id%2Ctype%2Cstatus%2Cslug%2Clink%2Cpassword%2Cauthor%2Cfeatured_media%2Ccategories%2Ctags%2Cparent%2Cmenu_order%2Csticky%2Ccomment_status%2Ctemplate%2Cformat%2Cping_status%2Cmeta%2Cpressonce_fields%2Cdate%2Cdate_gmt%2Cmodified%2Cmodified_gmt%2Ctitle.raw%2Ccontent.raw%2Cexcerpt.raw","body":{"slug":"","password":"","status":"publish"}},{"method":"POST","path":"/wp/v2/posts/6?_fields=id%2Ctype%2Cstatus%2Cslug%2Clink%2Cpassword%2Cauthor%2Cfeatured_media%2Ccategories%2Ctags%2Cparent%2Cmenu_order%2Csticky%2Ccomment_status%2Ctemplate%2Cformat%2Cping_status%2Cmeta%2Cpressonce_fields%2Cdate%2Cdate_gmt%2Cmodified%2Cmodified_gmt%2Ctitle.raw%2Ccontent.raw%2Cexcerpt.raw","body":{"slug":"","password":"","status":"publish"}}]}'
    headers:
      accept:
      - '*/*'
      accept-encoding:
      - gzip, deflate
      cache-control:
      - no-cache
      connection:
      - keep-alive
      content-type:
      - application/json
      user-agent:
      - pressonce
    method: POST
    uri: http://127.0.0.1:8080/?rest_route=%2Fbatch%2Fv1
  response:
    body:
      string: '{"responses":[{"body":{"id":5,"date":"2027-01-08T11:40:27","date_gmt":"2027-01-08T11:40:27","modified":"2027-01-08T11:40:27","modified_gmt":"2027-01-08T11:40:27","password":"","slug":"row-1","status":"publish","type":"post","link":"http:\/\/127.0.0.1:8080\/row-1\/","title":{"raw":"Row
        1"},"content":{"raw":"Text 1\n\n<p class=\"pk-r pk-i-3-5-v-u-h-c-q-z-q-z-j-r-f-s-l-3
        pk-a-p-u-b-l-i-s-h pk-s-_-c-h-4-k-3-l-t-w-2-j-x-a-v-o-y-m\">[caption]<sub>Ref:
        pk1b5yzwhz2ikfe3vj4mgz33roc5q<\/sub><br>[\/caption]<\/p>"},"excerpt":{"raw":""},"author":2,"featured_media":0,"comment_status":"open","ping_status":"open","sticky":false,"template":"","format":"standard","meta":[],"categories":[1],"tags":[]},"status":200,"headers":{"Allow":"GET,
        POST, PUT, PATCH, DELETE"}},{"body":{"id":6,"date":"2027-01-08T11:40:27","date_gmt":"2027-01-08T11:40:27","modified":"2027-01-08T11:40:27","modified_gmt":"2027-01-08T11:40:27","password":"","slug":"row-2","status":"publish","type":"post","link":"http:\/\/127.0.0.1:8080\/row-2\/","title":{"raw":"Row
        2"},"content":{"raw":"Text 2\n\n<p class=\"pk-r pk-i-z-e-z-u-4-a-s-o-a-b-3-k-h-s-d-p
        pk-a-p-u-b-l-i-s-h pk-s-_-s-d-m-l-2-r-a-r-c-3-s-b-2-b-t-x\">[caption]<sub>Ref:
        pk1ivueg72q6t52ajrw2wyisvljqs<\/sub><br>[\/caption]<\/p>"},"excerpt":{"raw":""},"author":2,"featured_media":0,"comment_status":"open","ping_status":"open","sticky":false,"template":"","format":"standard","meta":[],"categories":[1],"tags":[]},"status":200,"headers":{"Allow":"GET,
        POST, PUT, PATCH, DELETE"}}]}'
    headers:
      access-control-allow-headers:
      - Authorization, X-WP-Nonce, Content-Disposition, Content-MD5, Content-Type
      access-control-expose-headers:
      - X-WP-Total, X-WP-TotalPages, Link
      allow:
      - POST
      cache-control:
      - no-cache, must-revalidate, max-age=0
      connection:
      - close
      content-type:
      - application/json; charset=UTF-8
      date:
      - Fri, 08 Jan 2027 11:40:27 GMT
      expires:
      - Wed, 11 Jan 1984 05:00:00 GMT
      host:
      - 127.0.0.1:8080
      link:
      - <http://127.0.0.1:8080/wp-json/>; rel="https://api.w.org/"
      x-content-type-options:
      - nosniff
      x-powered-by:
      - PHP/8.2.37
      x-robots-tag:
      - noindex
    http_version: HTTP/1.1
    status:
      code: 207
      message: Multi-Status
- request:
    body: ''
    headers:
      accept:
      - '*/*'
      accept-encoding:
      - gzip, deflate
      cache-control:
      - no-cache
      connection:
      - keep-alive
      user-agent:
      - pressonce
    method: HEAD
    uri: http://127.0.0.1:8080/?name=pk1b5yzwhz2ikfe3vj4mgz33roc5q&_pressonce=777777777777
  response:
    body:
      string: ''
    headers:
      cache-control:
      - no-cache, must-revalidate, max-age=0
      connection:
      - close
      content-type:
      - text/html; charset=UTF-8
      date:
      - Fri, 08 Jan 2027 11:40:27 GMT
      expires:
      - Wed, 11 Jan 1984 05:00:00 GMT
      host:
      - 127.0.0.1:8080
      location:
      - http://127.0.0.1:8080/row-1/
      x-powered-by:
      - PHP/8.2.37
      x-redirect-by:
      - WordPress
    http_version: HTTP/1.1
    status:
      code: 301
      message: Moved Permanently
- request:
    body: ''
    headers:
      accept:
      - '*/*'
      accept-encoding:
      - gzip, deflate
      cache-control:
      - no-cache
      connection:
      - keep-alive
      user-agent:
      - pressonce
    method: GET
    uri: http://127.0.0.1:8080/?rest_route=%2Fwp%2Fv2%2Fposts&context=edit&status=any%2Cpublish%2Cfuture%2Cdraft%2Cpending%2Cprivate%2Ctrash&orderby=id&order=desc&per_page=100&_fields=id%2Ctype%2Cstatus%2Cslug%2Clink%2Cpassword%2Cauthor%2Cfeatured_media%2Ccategories%2Ctags%2Cparent%2Cmenu_order%2Csticky%2Ccomment_status%2Ctemplate%2Cformat%2Cping_status%2Cmeta%2Cpressonce_fields%2Cdate%2Cdate_gmt%2Cmodified%2Cmodified_gmt%2Ctitle.raw%2Ccontent.raw%2Cexcerpt.raw&slug=row-1&_pressonce=777777777777
  response:
    body:
      string: '[{"id":5,"date":"2027-01-08T11:40:27","date_gmt":"2027-01-08T11:40:27","modified":"2027-01-08T11:40:27","modified_gmt":"2027-01-08T11:40:27","password":"","slug":"row-1","status":"publish","type":"post","link":"http:\/\/127.0.0.1:8080\/row-1\/","title":{"raw":"Row
        1"},"content":{"raw":"Text 1\n\n<p class=\"pk-r pk-i-3-5-v-u-h-c-q-z-q-z-j-r-f-s-l-3
        pk-a-p-u-b-l-i-s-h pk-s-_-c-h-4-k-3-l-t-w-2-j-x-a-v-o-y-m\">[caption]<sub>Ref:
        pk1b5yzwhz2ikfe3vj4mgz33roc5q<\/sub><br>[\/caption]<\/p>"},"excerpt":{"raw":""},"author":2,"featured_media":0,"comment_status":"open","ping_status":"open","sticky":false,"template":"","format":"standard","meta":[],"categories":[1],"tags":[]}]'
    headers:
      access-control-allow-headers:
      - Authorization, X-WP-Nonce, Content-Disposition, Content-MD5, Content-Type
      access-control-expose-headers:
      - X-WP-Total, X-WP-TotalPages, Link
      allow:
      - GET, POST
      cache-control:
      - no-cache, must-revalidate, max-age=0
      connection:
      - close
      content-type:
      - application/json; charset=UTF-8
      date:
      - Fri, 08 Jan 2027 11:40:27 GMT
      expires:
      - Wed, 11 Jan 1984 05:00:00 GMT
      host:
      - 127.0.0.1:8080
      link:
      - <http://127.0.0.1:8080/wp-json/>; rel="https://api.w.org/"
      x-content-type-options:
      - nosniff
      x-powered-by:
      - PHP/8.2.37
      x-robots-tag:
      - noindex
      x-wp-total:
      - '1'
      x-wp-totalpages:
      - '1'
    http_version: HTTP/1.1
    status:
      code: 200
      message: OK
- request:
    body: ''
    headers:
      accept:
      - '*/*'
      accept-encoding:
      - gzip, deflate
      cache-control:
      - no-cache
      connection:
      - keep-alive
      user-agent:
      - pressonce
    method: HEAD
    uri: http://127.0.0.1:8080/?name=pk1ctutoe6wzesfxppnvludmtnbhg&_pressonce=777777777777
  response:
    body:
      string: ''
    headers:
      cache-control:
      - no-cache, must-revalidate, max-age=0
      connection:
      - close
      content-type:
      - text/html; charset=UTF-8
      date:
      - Fri, 08 Jan 2027 11:40:27 GMT
      expires:
      - Wed, 11 Jan 1984 05:00:00 GMT
      host:
      - 127.0.0.1:8080
      link:
      - <http://127.0.0.1:8080/wp-json/>; rel="https://api.w.org/"
      x-powered-by:
      - PHP/8.2.37
    http_version: HTTP/1.1
    status:
      code: 404
      message: Not Found
- request:
    body: ''
    headers:
      accept:
      - '*/*'
      accept-encoding:
      - gzip, deflate
      cache-control:
      - no-cache
      connection:
      - keep-alive
      user-agent:
      - pressonce
    method: GET
    uri: http://127.0.0.1:8080/?rest_route=%2Fwp%2Fv2%2Fposts&context=edit&status=publish&orderby=date&order=desc&per_page=1&_fields=id%2Ctype%2Cstatus%2Cslug%2Clink%2Cpassword%2Cauthor%2Cfeatured_media%2Ccategories%2Ctags%2Cparent%2Cmenu_order%2Csticky%2Ccomment_status%2Ctemplate%2Cformat%2Cping_status%2Cmeta%2Cpressonce_fields%2Cdate%2Cdate_gmt%2Cmodified%2Cmodified_gmt%2Ctitle.raw%2Ccontent.raw%2Cexcerpt.raw&_pressonce=777777777777
  response:
    body:
      string: '[{"id":6,"date":"2027-01-08T11:40:27","date_gmt":"2027-01-08T11:40:27","modified":"2027-01-08T11:40:27","modified_gmt":"2027-01-08T11:40:27","password":"","slug":"row-2","status":"publish","type":"post","link":"http:\/\/127.0.0.1:8080\/row-2\/","title":{"raw":"Row
        2"},"content":{"raw":"Text 2\n\n<p class=\"pk-r pk-i-z-e-z-u-4-a-s-o-a-b-3-k-h-s-d-p
        pk-a-p-u-b-l-i-s-h pk-s-_-s-d-m-l-2-r-a-r-c-3-s-b-2-b-t-x\">[caption]<sub>Ref:
        pk1ivueg72q6t52ajrw2wyisvljqs<\/sub><br>[\/caption]<\/p>"},"excerpt":{"raw":""},"author":2,"featured_media":0,"comment_status":"open","ping_status":"open","sticky":false,"template":"","format":"standard","meta":[],"categories":[1],"tags":[]}]'
    headers:
      access-control-allow-headers:
      - Authorization, X-WP-Nonce, Content-Disposition, Content-MD5, Content-Type
      access-control-expose-headers:
      - X-WP-Total, X-WP-TotalPages, Link
      allow:
      - GET, POST
      cache-control:
      - no-cache, must-revalidate, max-age=0
      connection:
      - close
      content-type:
      - application/json; charset=UTF-8
      date:
      - Fri, 08 Jan 2027 11:40:27 GMT
      expires:
      - Wed, 11 Jan 1984 05:00:00 GMT
      host:
      - 127.0.0.1:8080
      link:
      - <http://127.0.0.1:8080/wp-json/wp/v2/posts?rest_route=%2Fwp%2Fv2%2Fposts&context=edit&status%5B0%5D=publish&orderby=date&order=desc&per_page=1&_fields=id%2Ctype%2Cstatus%2Cslug%2Clink%2Cpassword%2Cauthor%2Cfeatured_media%2Ccategories%2Ctags%2Cparent%2Cmenu_order%2Csticky%2Ccomment_status%2Ctemplate%2Cformat%2Cping_status%2Cmeta%2Cpressonce_fields%2Cdate%2Cdate_gmt%2Cmodified%2Cmodified_gmt%2Ctitle.raw%2Ccontent.raw%2Cexcerpt.raw&_pressonce=777777777777&page=2>;
        rel="next"
      x-content-type-options:
      - nosniff
      x-powered-by:
      - PHP/8.2.37
      x-robots-tag:
      - noindex
      x-wp-total:
      - '3'
      x-wp-totalpages:
      - '3'
    http_version: HTTP/1.1
    status:
      code: 200
      message: OK
- request:
    body: ''
    headers:
      accept:
      - '*/*'
      accept-encoding:
      - gzip, deflate
      cache-control:
      - no-cache
      connection:
      - keep-alive
      user-agent:
      - pressonce
    method: GET
    uri: http://127.0.0.1:8080/?rest_route=%2Fwp%2Fv2%2Fposts&context=edit&status=any%2Cpublish%2Cfuture%2Cdraft%2Cpending%2Cprivate%2Ctrash&orderby=id&order=desc&per_page=100&_fields=id%2Ctype%2Cstatus%2Cslug%2Ctitle.raw%2Cmeta.publication_key&search=pk1ivueg72q6t52ajrw2wyisvlj&include=6&_pressonce=777777777777
  response:
    body:
      string: '[{"id":6,"slug":"row-2","status":"publish","type":"post","title":{"raw":"Row
        2"},"meta":[]}]'
    headers:
      access-control-allow-headers:
      - Authorization, X-WP-Nonce, Content-Disposition, Content-MD5, Content-Type
      access-control-expose-headers:
      - X-WP-Total, X-WP-TotalPages, Link
      allow:
      - GET, POST
      cache-control:
      - no-cache, must-revalidate, max-age=0
      connection:
      - close
      content-type:
      - application/json; charset=UTF-8
      date:
      - Fri, 08 Jan 2027 11:40:27 GMT
      expires:
      - Wed, 11 Jan 1984 05:00:00 GMT
      host:
      - 127.0.0.1:8080
      link:
      - <http://127.0.0.1:8080/wp-json/>; rel="https://api.w.org/"
      x-content-type-options:
      - nosniff
      x-powered-by:
      - PHP/8.2.37
      x-robots-tag:
      - noindex
      x-wp-total:
      - '1'
      x-wp-totalpages:
      - '1'
    http_version: HTTP/1.1
    status:
      code: 200
      message: OK
- request:
    body: ''
    headers:
      accept:
      - '*/*'
      accept-encoding:
      - gzip, deflate
      cache-control:
      - no-cache
      connection:
      - keep-alive
      user-agent:
      - pressonce
    method: GET
    uri: http://127.0.0.1:8080/?rest_route=%2Fwp%2Fv2%2Fposts&context=edit&status=any%2Cpublish%2Cfuture%2Cdraft%2Cpending%2Cprivate%2Ctrash&orderby=id&order=desc&per_page=100&_fields=id%2Ctype%2Cstatus%2Cslug%2Clink%2Cpassword%2Cauthor%2Cfeatured_media%2Ccategories%2Ctags%2Cparent%2Cmenu_order%2Csticky%2Ccomment_status%2Ctemplate%2Cformat%2Cping_status%2Cmeta%2Cpressonce_fields%2Cdate%2Cdate_gmt%2Cmodified%2Cmodified_gmt%2Ctitle.raw%2Ccontent.raw%2Cexcerpt.raw&offset=0&search=pk1ctutoe6wzesfxppnvludmtnbhg&_pressonce=777777777777
  response:
    body:
      string: '[]'
    headers:
      access-control-allow-headers:
      - Authorization, X-WP-Nonce, Content-Disposition, Content-MD5, Content-Type
      access-control-expose-headers:
      - X-WP-Total, X-WP-TotalPages, Link
      allow:
      - GET, POST
      cache-control:
      - no-cache, must-revalidate, max-age=0
      connection:
      - close
      content-type:
      - application/json; charset=UTF-8
      date:
      - Fri, 08 Jan 2027 11:40:27 GMT
      expires:
      - Wed, 11 Jan 1984 05:00:00 GMT
      host:
      - 127.0.0.1:8080
      link:
      - <http://127.0.0.1:8080/wp-json/>; rel="https://api.w.org/"
      x-content-type-options:
      - nosniff
      x-powered-by:
      - PHP/8.2.37
      x-robots-tag:
      - noindex
      x-wp-total:
      - '0'
      x-wp-totalpages:
      - '0'
    http_version: HTTP/1.1
    status:
      code: 200
      message: OK
- request:
    body: ''
    headers:
      accept:
      - '*/*'
      accept-encoding:
      - gzip, deflate
      cache-control:
      - no-cache
      connection:
      - keep-alive
      user-agent:
      - pressonce
    method: GET
    uri: http://127.0.0.1:8080/?rest_route=%2Fwp%2Fv2%2Fpages&context=edit&status=any%2Cpublish%2Cfuture%2Cdraft%2Cpending%2Cprivate%2Ctrash&orderby=id&order=desc&per_page=100&_fields=id%2Ctype%2Cstatus%2Cslug%2Clink%2Cpassword%2Cauthor%2Cfeatured_media%2Ccategories%2Ctags%2Cparent%2Cmenu_order%2Csticky%2Ccomment_status%2Ctemplate%2Cformat%2Cping_status%2Cmeta%2Cpressonce_fields%2Cdate%2Cdate_gmt%2Cmodified%2Cmodified_gmt%2Ctitle.raw%2Ccontent.raw%2Cexcerpt.raw&offset=0&search=pk1ctutoe6wzesfxppnvludmtnbhg&_pressonce=777777777777
  response:
    body:
      string: '[]'
    headers:
      access-control-allow-headers:
      - Authorization, X-WP-Nonce, Content-Disposition, Content-MD5, Content-Type
      access-control-expose-headers:
      - X-WP-Total, X-WP-TotalPages, Link
      allow:
      - GET, POST
      cache-control:
      - no-cache, must-revalidate, max-age=0
      connection:
      - close
      content-type:
      - application/json; charset=UTF-8
      date:
      - Fri, 08 Jan 2027 11:40:27 GMT
      expires:
      - Wed, 11 Jan 1984 05:00:00 GMT
      host:
      - 127.0.0.1:8080
      link:
      - <http://127.0.0.1:8080/wp-json/>; rel="https://api.w.org/"
      x-content-type-options:
      - nosniff
      x-powered-by:
      - PHP/8.2.37
      x-robots-tag:
      - noindex
      x-wp-total:
      - '0'
      x-wp-totalpages:
      - '0'
    http_version: HTTP/1.1
    status:
      code: 200
      message: OK
- request:
    body: ''
    headers:
      accept:
      - '*/*'
      accept-encoding:
      - gzip, deflate
      cache-control:
      - no-cache
      connection:
      - keep-alive
      user-agent:
      - pressonce
    method: GET
    uri: http://127.0.0.1:8080/?rest_route=%2Fwp%2Fv2%2Fposts&context=edit&status=any%2Cpublish%2Cfuture%2Cdraft%2Cpending%2Cprivate%2Ctrash&orderby=id&order=desc&per_page=100&_fields=id%2Ctype%2Cstatus%2Cslug%2Clink%2Cpassword%2Cauthor%2Cfeatured_media%2Ccategories%2Ctags%2Cparent%2Cmenu_order%2Csticky%2Ccomment_status%2Ctemplate%2Cformat%2Cping_status%2Cmeta%2Cpressonce_fields%2Cdate%2Cdate_gmt%2Cmodified%2Cmodified_gmt%2Ctitle.raw%2Ccontent.raw%2Cexcerpt.raw&slug=pk1ctutoe6wzesfxppnvludmtnbhg&_pressonce=777777777777
  response:
    body:
      string: '[]'
    headers:
      access-control-allow-headers:
      - Authorization, X-WP-Nonce, Content-Disposition, Content-MD5, Content-Type
      access-control-expose-headers:
      - X-WP-Total, X-WP-TotalPages, Link
      allow:
      - GET, POST
      cache-control:
      - no-cache, must-revalidate, max-age=0
      connection:
      - close
      content-type:
      - application/json; charset=UTF-8
      date:
      - Fri, 08 Jan 2027 11:40:27 GMT
      expires:
      - Wed, 11 Jan 1984 05:00:00 GMT
      host:
      - 127.0.0.1:8080
      link:
      - <http://127.0.0.1:8080/wp-json/>; rel="https://api.w.org/"
      x-content-type-options:
      - nosniff
      x-powered-by:
      - PHP/8.2.37
      x-robots-tag:
      - noindex
      x-wp-total:
      - '0'
      x-wp-totalpages:
      - '0'
    http_version: HTTP/1.1
    status:
      code: 200
      message: OK
- request:
    body: ''
    headers:
      accept:
      - '*/*'
      accept-encoding:
      - gzip, deflate
      cache-control:
      - no-cache
      connection:
      - keep-alive
      user-agent:
      - pressonce
    method: GET
    uri: http://127.0.0.1:8080/?rest_route=%2Fwp%2Fv2%2Fpages&context=edit&status=any%2Cpublish%2Cfuture%2Cdraft%2Cpending%2Cprivate%2Ctrash&orderby=id&order=desc&per_page=100&_fields=id%2Ctype%2Cstatus%2Cslug%2Clink%2Cpassword%2Cauthor%2Cfeatured_media%2Ccategories%2Ctags%2Cparent%2Cmenu_order%2Csticky%2Ccomment_status%2Ctemplate%2Cformat%2Cping_status%2Cmeta%2Cpressonce_fields%2Cdate%2Cdate_gmt%2Cmodified%2Cmodified_gmt%2Ctitle.raw%2Ccontent.raw%2Cexcerpt.raw&slug=pk1ctutoe6wzesfxppnvludmtnbhg&_pressonce=777777777777
  response:
    body:
      string: '[]'
    headers:
      access-control-allow-headers:
      - Authorization, X-WP-Nonce, Content-Disposition, Content-MD5, Content-Type
      access-control-expose-headers:
      - X-WP-Total, X-WP-TotalPages, Link
      allow:
      - GET, POST
      cache-control:
      - no-cache, must-revalidate, max-age=0
      connection:
      - close
      content-type:
      - application/json; charset=UTF-8
      date:
      - Fri, 08 Jan 2027 11:40:27 GMT
      expires:
      - Wed, 11 Jan 1984 05:00:00 GMT
      host:
      - 127.0.0.1:8080
      link:
      - <http://127.0.0.1:8080/wp-json/>; rel="https://api.w.org/"
      x-content-type-options:
      - nosniff
      x-powered-by:
      - PHP/8.2.37
      x-robots-tag:
      - noindex
      x-wp-total:
      - '0'
      x-wp-totalpages:
      - '0'
    http_version: HTTP/1.1
    status:
      code: 200
      message: OK
- request:
    body: '<?xml version=''1.0''?>

      <methodCall>

      <methodName>wp.getPosts</methodName>

      <params>

      <param>

      <value><int>0</int></value>

      </param>

      <param>

      <value><string>editor</string></value>

      </param>

      <param>

      <value><string>xxxxxxxxxxxxxxxxxxxxxxxx</string></value>

      </param>

      <param>

      <value><struct>

      <member>

      <name>post_type</name>

      <value><string>post</string></value>

      </member>

      <member>

      <name>post_status</name>

      <value><string>pressonce-all</string></value>

      </member>

      <member>

      <name>orderby</name>

      <value><string>ID</string></value>

      </member>

      <member>

      <name>order</name>

      <value><string>DESC</string></value>

      </member>

      <member>

      <name>number</name>

      <value><int>1000</int></value>

      </member>

      <member>

      <name>offset</name>

      <value><int>0</int></value>

      </member>

      </struct></value>

      </param>

      <param>

      <value><array><data>

      <value><string>post_status</string></value>

      <value><string>post_name</string></value>

      <value><string>post_title</string></value>

      <value><string>custom_fields</string></value>

      </data></array></value>

      </param>

      </params>

      </methodCall>

      '
    headers:
      accept:
      - '*/*'
      accept-encoding:
      - gzip, deflate
      cache-control:
      - no-cache
      connection:
      - keep-alive
      content-type:
      - text/xml
      user-agent:
      - pressonce
    method: POST
    uri: http://127.0.0.1:8080/xmlrpc.php
  response:
    body:
      string: "<?xml version=\"1.0\" encoding=\"UTF-8\"?>\n<methodResponse>\n  <params>\n
        \   <param>\n      <value>\n      <array><data>\n  <value><struct>\n  <member><name>post_id</name><value><string>6</string></value></member>\n
        \ <member><name>post_title</name><value><string>Row 2</string></value></member>\n
        \ <member><name>post_status</name><value><string>publish</string></value></member>\n
        \ <member><name>post_name</name><value><string>row-2</string></value></member>\n
        \ <member><name>custom_fields</name><value><array><data>\n  <value><struct>\n
        \ <member><name>id</name><value><string>4</string></value></member>\n  <member><name>key</name><value><string>pressonce_state</string></value></member>\n
        \ <member><name>value</name><value><string>{&quot;serial&quot;:1,&quot;token&quot;:&quot;77777777&quot;,&quot;fingerprint&quot;:&quot;zezu4asoab3khsdp&quot;,&quot;marker&quot;:&quot;zezu4asoab3khsdp&quot;,&quot;fields&quot;:{&quot;title&quot;:[&quot;xslt4bhmjlyq4zps&quot;,&quot;lgnhisc2533hpgar&quot;],&quot;body&quot;:[&quot;xt2tkgmdr5krbpzt&quot;,&quot;3zxyk7cc4jo6v4qq&quot;],&quot;excerpt&quot;:[&quot;&quot;,&quot;&quot;],&quot;slug&quot;:[&quot;&quot;,null],&quot;date&quot;:[&quot;&quot;,&quot;&quot;],&quot;author&quot;:[&quot;&quot;,null],&quot;featured
        image&quot;:[&quot;&quot;,&quot;&quot;],&quot;tags&quot;:[&quot;&quot;,[]],&quot;categories&quot;:[&quot;&quot;,[]],&quot;parent&quot;:[null,&quot;&quot;],&quot;menu
        order&quot;:[null,&quot;&quot;],&quot;sticky setting&quot;:[null,&quot;&quot;],&quot;comment
        status&quot;:[null,null],&quot;template&quot;:[null,&quot;&quot;]},&quot;asked&quot;:&quot;publish&quot;,&quot;status&quot;:&quot;publish&quot;,&quot;was_public&quot;:true,&quot;past&quot;:[&quot;zezu4asoab3khsdp&quot;]}</string></value></member>\n</struct></value>\n
        \ <value><struct>\n  <member><name>id</name><value><string>3</string></value></member>\n
        \ <member><name>key</name><value><string>publication_key</string></value></member>\n
        \ <member><name>value</name><value><string>pk1ivueg72q6t52ajrw2wyisvljqs</string></value></member>\n</struct></value>\n</data></array></value></member>\n</struct></value>\n
        \ <value><struct>\n  <member><name>post_id</name><value><string>5</string></value></member>\n
        \ <member><name>post_title</name><value><string>Row 1</string></value></member>\n
        \ <member><name>post_status</name><value><string>publish</string></value></member>\n
        \ <member><name>post_name</name><value><string>row-1</string></value></member>\n
        \ <member><name>custom_fields</name><value><array><data>\n  <value><struct>\n
        \ <member><name>id</name><value><string>6</string></value></member>\n  <member><name>key</name><value><string>pressonce_state</string></value></member>\n
        \ <member><name>value</name><value><string>{&quot;serial&quot;:1,&quot;token&quot;:&quot;77777777&quot;,&quot;fingerprint&quot;:&quot;35vuhcqzqzjrfsl3&quot;,&quot;marker&quot;:&quot;35vuhcqzqzjrfsl3&quot;,&quot;fields&quot;:{&quot;title&quot;:[&quot;gcjsr4jcsw7coeci&quot;,&quot;2prcte57efxk4ayi&quot;],&quot;body&quot;:[&quot;x5bkwv2n2k3plvph&quot;,&quot;ehsxw4d77yv5fwe3&quot;],&quot;excerpt&quot;:[&quot;&quot;,&quot;&quot;],&quot;slug&quot;:[&quot;&quot;,null],&quot;date&quot;:[&quot;&quot;,&quot;&quot;],&quot;author&quot;:[&quot;&quot;,null],&quot;featured
        image&quot;:[&quot;&quot;,&quot;&quot;],&quot;tags&quot;:[&quot;&quot;,[]],&quot;categories&quot;:[&quot;&quot;,[]],&quot;parent&quot;:[null,&quot;&quot;],&quot;menu
        order&quot;:[null,&quot;&quot;],&quot;sticky setting&quot;:[null,&quot;&quot;],&quot;comment
        status&quot;:[null,null],&quot;template&quot;:[null,&quot;&quot;]},&quot;asked&quot;:&quot;publish&quot;,&quot;status&quot;:&quot;publish&quot;,&quot;was_public&quot;:true,&quot;past&quot;:[&quot;35vuhcqzqzjrfsl3&quot;]}</string></value></member>\n</struct></value>\n
        \ <value><struct>\n  <member><name>id</name><value><string>5</string></value></member>\n
        \ <member><name>key</name><value><string>publication_key</string></value></member>\n
        \ <member><name>value</name><value><string>pk1b5yzwhz2ikfe3vj4mgz33roc5q</string></value></member>\n</struct></value>\n</data></array></value></member>\n</struct></value>\n
        \ <value><struct>\n  <member><name>post_id</name><value><string>4</string></value></member>\n
        \ <member><name>post_title</name><value><string>Row 0</string></value></member>\n
        \ <member><name>post_status</name><value><string>publish</string></value></member>\n
        \ <member><name>post_name</name><value><string>row-0</string></value></member>\n
        \ <member><name>custom_fields</name><value><array><data>\n  <value><struct>\n
        \ <member><name>id</name><value><string>8</string></value></member>\n  <member><name>key</name><value><string>pressonce_state</string></value></member>\n
        \ <member><name>value</name><value><string>{&quot;serial&quot;:1,&quot;token&quot;:&quot;77777777&quot;,&quot;fingerprint&quot;:&quot;hr6d6ftqe5jvkckq&quot;,&quot;marker&quot;:&quot;hr6d6ftqe5jvkckq&quot;,&quot;fields&quot;:{&quot;title&quot;:[&quot;2g5vathnvjwcqrly&quot;,&quot;yvkmeg332erg4d2t&quot;],&quot;body&quot;:[&quot;dca55zdveomo72wb&quot;,&quot;4sou3hgooifvl6cr&quot;],&quot;excerpt&quot;:[&quot;&quot;,&quot;&quot;],&quot;slug&quot;:[&quot;&quot;,null],&quot;date&quot;:[&quot;&quot;,&quot;&quot;],&quot;author&quot;:[&quot;&quot;,null],&quot;featured
        image&quot;:[&quot;&quot;,&quot;&quot;],&quot;tags&quot;:[&quot;&quot;,[]],&quot;categories&quot;:[&quot;&quot;,[]],&quot;parent&quot;:[null,&quot;&quot;],&quot;menu
        order&quot;:[null,&quot;&quot;],&quot;sticky setting&quot;:[null,&quot;&quot;],&quot;comment
        status&quot;:[null,null],&quot;template&quot;:[null,&quot;&quot;]},&quot;asked&quot;:&quot;publish&quot;,&quot;status&quot;:&quot;publish&quot;,&quot;was_public&quot;:true,&quot;past&quot;:[&quot;hr6d6ftqe5jvkckq&quot;]}</string></value></member>\n</struct></value>\n
        \ <value><struct>\n  <member><name>id</name><value><string>7</string></value></member>\n
        \ <member><name>key</name><value><string>publication_key</string></value></member>\n
        \ <member><name>value</name><value><string>pk1hsbr5nnchfrkkdn77qgu6n72zu</string></value></member>\n</struct></value>\n</data></array></value></member>\n</struct></value>\n</data></array>\n
        \     </value>\n    </param>\n  </params>\n</methodResponse>\n"
    headers:
      connection:
      - close
      - close
      content-type:
      - text/xml; charset=UTF-8
      date:
      - Fri, 08 Jan 2027 11:40:27 +0000
      host:
      - 127.0.0.1:8080
      x-powered-by:
      - PHP/8.2.37
    http_version: HTTP/1.1
    status:
      code: 200
      message: OK
- request:
    body: '<?xml version=''1.0''?>

      <methodCall>

      <methodName>wp.getPosts</methodName>

      <params>

      <param>

      <value><int>0</int></value>

      </param>

      <param>

      <value><string>editor</string></value>

      </param>

      <param>

      <value><string>xxxxxxxxxxxxxxxxxxxxxxxx</string></value>

      </param>

      <param>

      <value><struct>

      <member>

      <name>post_type</name>

      <value><string>page</string></value>

      </member>

      <member>

      <name>post_status</name>

      <value><string>pressonce-all</string></value>

      </member>

      <member>

      <name>orderby</name>

      <value><string>ID</string></value>

      </member>

      <member>

      <name>order</name>

      <value><string>DESC</string></value>

      </member>

      <member>

      <name>number</name>

      <value><int>1000</int></value>

      </member>

      <member>

      <name>offset</name>

      <value><int>0</int></value>

      </member>

      </struct></value>

      </param>

      <param>

      <value><array><data>

      <value><string>post_status</string></value>

      <value><string>post_name</string></value>

      <value><string>post_title</string></value>

      <value><string>custom_fields</string></value>

      </data></array></value>

      </param>

      </params>

      </methodCall>

      '
    headers:
      accept:
      - '*/*'
      accept-encoding:
      - gzip, deflate
      cache-control:
      - no-cache
      connection:
      - keep-alive
      content-type:
      - text/xml
      user-agent:
      - pressonce
    method: POST
    uri: http://127.0.0.1:8080/xmlrpc.php
  response:
    body:
      string: "<?xml version=\"1.0\" encoding=\"UTF-8\"?>\n<methodResponse>\n  <params>\n
        \   <param>\n      <value>\n      <array><data>\n</data></array>\n      </value>\n
        \   </param>\n  </params>\n</methodResponse>\n"
    headers:
      connection:
      - close
      - close
      content-type:
      - text/xml; charset=UTF-8
      date:
      - Fri, 08 Jan 2027 11:40:27 +0000
      host:
      - 127.0.0.1:8080
      x-powered-by:
      - PHP/8.2.37
    http_version: HTTP/1.1
    status:
      code: 200
      message: OK
version: 1
