mod counterparts;
