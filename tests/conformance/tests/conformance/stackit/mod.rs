mod client;
mod guards;
mod openapi;
mod sdk;
mod tour;
