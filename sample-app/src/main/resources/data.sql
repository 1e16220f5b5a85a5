insert into tenant
select * from (values
  ('acme', '100/1m, 1000/month + 20% overage', 15),
  ('globex', '1000/1m, 1000000/month', 1),
  ('initech', null, 1)) as first_tenants
where not exists (select 1 from tenant);
