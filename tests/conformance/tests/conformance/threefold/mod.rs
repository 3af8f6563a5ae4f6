mod proxy;
mod rmb_client;
