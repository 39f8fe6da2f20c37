DROP TABLE secret_pins, secret_versions, secrets;
