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
      - Fri, 08 Jan 2027 11:40:29 GMT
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
      string: '{"code":"rest_cannot_view","message":"Sorry, you are not allowed to
        edit posts in this post type.","data":{"status":401}}'
    headers:
      access-control-allow-headers:
      - Authorization, X-WP-Nonce, Content-Disposition, Content-MD5, Content-Type
      access-control-expose-headers:
      - X-WP-Total, X-WP-TotalPages, Link
      connection:
      - close
      content-type:
      - application/json; charset=UTF-8
      date:
      - Fri, 08 Jan 2027 11:40:29 GMT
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
      code: 401
      message: Unauthorized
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
      - Fri, 08 Jan 2027 11:40:30 +0000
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

      <value><string>yyyyyyyyyyyyyyyyyyyyyyyy</string></value>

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
      string: "<?xml version=\"1.0\" encoding=\"UTF-8\"?>\n<methodResponse>\n  <fault>\n
        \   <value>\n      <struct>\n        <member>\n          <name>faultCode</name>\n
        \         <value><int>403</int></value>\n        </member>\n        <member>\n
        \         <name>faultString</name>\n          <value><string>Incorrect username
        or password.</string></value>\n        </member>\n      </struct>\n    </value>\n
        \ </fault>\n</methodResponse>\n"
    headers:
      connection:
      - close
      - close
      content-type:
      - text/xml; charset=UTF-8
      date:
      - Fri, 08 Jan 2027 11:40:30 +0000
      host:
      - 127.0.0.1:8080
      x-powered-by:
      - PHP/8.2.37
    http_version: HTTP/1.1
    status:
      code: 200
      message: OK
version: 1
