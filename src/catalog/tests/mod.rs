mod audit;
mod fixes;
mod lookups;
mod products;
mod renames;
