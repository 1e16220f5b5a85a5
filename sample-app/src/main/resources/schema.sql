create table if not exists tenant (
  name varchar(64) primary key,
  rate_limit varchar(200),
  billing_day int not null
);
