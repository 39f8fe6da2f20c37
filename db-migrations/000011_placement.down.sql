ALTER TABLE runs DROP moving_to, DROP moved;
