# The rules that Berth's API contradicts by design. https://linter.aip.dev explains each.
- disabled_rules:
    # A thing is addressed by project, environment and a short name, which are
    # the fields of a manifest, and not by one resource name with slashes.
    - core::0123::resource-annotation
    - core::0127::resource-name-extraction
    - core::0131::method-signature
    - core::0131::request-name-reference
    - core::0131::request-unknown-fields
    - core::0132::request-parent-required
    - core::0133::request-parent-required
    - core::0135::method-signature
    - core::0135::request-name-reference
    - core::0135::request-unknown-fields
    - core::0162::rollback-request-name-reference

    # For the same reason a list has no `parent`, and its filters are plain parameters.
    - core::0132::request-unknown-fields

    # One PUT creates or replaces, and PATCH is a JSON merge patch. The linter takes both for custom methods.
    - core::0134::synonyms
    - core::0136::http-method

    # An action such as `:stop` answers with the thing that it acts on. The linter
    # allows that only for a message that has a resource name.
    - core::0136::response-message-name

    # Revisions are numbered.
    - core::0162::rollback-request-revision-id-field

    # Durations are strings such as `90s` and `1h`, which read the same in YAML, JSON, Python and Terraform.
    - core::0214::ttl-type

    # protovalidate alone says what is required. `field_behavior` marks only what goes in or comes out.
    - core::0131::request-name-behavior
    - core::0135::request-name-behavior
    - core::0162::rollback-request-name-behavior
    - core::0203::field-behavior-required
