{{- if .Values.migration.enabled }}
{{- $it := dict "root" $ "part" "migrate" "own" .Values.migration }}
apiVersion: batch/v1
kind: Job
metadata:
  name: {{ include "freshet.name" $it }}
  labels: {{- include "freshet.labels" $it | nindent 4 }}
  annotations:
    helm.sh/hook: pre-install,pre-upgrade
    # A job that failed stays until the next try, so that its log can be read.
    helm.sh/hook-delete-policy: before-hook-creation,hook-succeeded
spec:
  backoffLimit: 3
  template:
    metadata:
      labels: {{- include "freshet.labels" $it | nindent 8 }}
      annotations: {{ toJson .Values.podAnnotations }}
    spec:
      restartPolicy: Never
      {{- include "freshet.pod" $it | nindent 6 }}
      containers:
        - args: [migrate]
          {{- include "freshet.container" $it | nindent 10 }}
{{- end }}
