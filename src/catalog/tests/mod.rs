mod fixes;
mod products;
mod renames;
