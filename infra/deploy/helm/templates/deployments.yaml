{{- range $name, $own := .Values.services }}
{{- $it := dict "root" $ "part" $name "own" $own }}
---
apiVersion: apps/v1
kind: Deployment
metadata:
  name: {{ include "freshet.name" $it }}
  labels: {{- include "freshet.labels" $it | nindent 4 }}
spec:
  replicas: {{ $own.replicas }}
  selector:
    matchLabels: {{- include "freshet.selector" $it | nindent 6 }}
  template:
    metadata:
      labels: {{- include "freshet.labels" $it | nindent 8 }}
      annotations: {{ mergeOverwrite (dict "prometheus.io/scrape" "true" "prometheus.io/port" "8470") $.Values.podAnnotations | toJson }}
    spec:
      {{- include "freshet.pod" $it | nindent 6 }}
      containers:
        - args: [serve, {{ $name }}]
          {{- include "freshet.container" $it | nindent 10 }}
          ports:
            - { name: http, containerPort: 8470 }
          livenessProbe:
            httpGet: { path: /healthz, port: http }
            periodSeconds: 10
            timeoutSeconds: 5
            failureThreshold: 6
          readinessProbe:
            {{- /* While Kafka is away the API still serves reads, and the status that says what is wrong. */}}
            httpGet: { path: {{ eq $name "api" | ternary "/readyz?exclude=kafka" "/readyz" | quote }}, port: http }
            periodSeconds: 10
            timeoutSeconds: 6
            failureThreshold: 2
{{- end }}
