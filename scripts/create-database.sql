-- thi's owner and database, on Compose's new server. The owner is no superuser, so it cannot reach the server's files.
\getenv password POSTGRES_PASSWORD
CREATE ROLE thi LOGIN CREATEDB CREATEROLE PASSWORD :'password';
CREATE DATABASE thi OWNER thi;
REVOKE ALL ON DATABASE thi, postgres, template1 FROM PUBLIC;
GRANT CONNECT ON DATABASE postgres TO thi;
-- The image gave the superuser the same password. It keeps its way in through the container's own socket.
ALTER ROLE postgres PASSWORD NULL;
