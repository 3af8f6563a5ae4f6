mod client;
mod guards;
mod openapi;
mod provider;
mod sdk;
mod tour;
