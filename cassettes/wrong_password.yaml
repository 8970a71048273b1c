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
      - keep-alive
      user-agent:
      - pressonce
    method: GET
    uri: http://127.0.0.1:8080/?rest_route=%2F&_fields=url%2Chome%2Cnamespaces%2Cauthentication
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
      - Sat, 02 Jan 2027 14:57:29 GMT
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
      - Sat, 02 Jan 2027 14:57:29 GMT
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
version: 1
