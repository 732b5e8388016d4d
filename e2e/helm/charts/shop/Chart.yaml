apiVersion: v2
name: shop
description: An application with a migration, and a hook for each other event.
version: 1.0.0
