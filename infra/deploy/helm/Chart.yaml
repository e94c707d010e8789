apiVersion: v2
name: freshet
description: Turns web feeds into an event stream on Kafka and Postgres
type: application
version: 0.2.0
appVersion: "0.2.0"
kubeVersion: ">=1.25.0-0"
