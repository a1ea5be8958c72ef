version: 2
plannedDowntime:
  - nodeSelector: region=north
    days: [mon, tue, wed, thu, fri, sat]
    from: "22:00"
    to: "06:00"
    timeZone: Europe/Berlin
  - nodeSelector: {region: north}
    days: sunday
    from: 00:00
    to: 24:00
    timeZone: Europe/Berlin
