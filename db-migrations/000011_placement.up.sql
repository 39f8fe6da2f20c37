ALTER TABLE runs
    ADD moving_to text    NOT NULL DEFAULT '', -- an environment; stored before its Job is taken back
    ADD moved     boolean NOT NULL DEFAULT false; -- it goes on in another environment's row
