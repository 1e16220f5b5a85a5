insert into tenant values
  ('acme', '100/1m, 1000/month', 15),
  ('globex', '1000/1m, 1000000/month', 1),
  ('initech', null, 1);
