mod client;
mod gateway;
mod guards;
mod provider;
mod sdk;
mod spec;
