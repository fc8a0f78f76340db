name: pharmcat-3.1.1
title: PharmCAT allele definitions
release: v3.1.1
use: pgx.definitions
form: folder
source:
  url: https://raw.githubusercontent.com/PharmGKB/PharmCAT/v3.1.1/{file}
  folders:
    alleles: https://raw.githubusercontent.com/PharmGKB/PharmCAT/v3.1.1/src/main/resources/org/pharmgkb/pharmcat/definition/{file}
    phenotype: https://raw.githubusercontent.com/PharmGKB/PharmCAT/v3.1.1/src/main/resources/org/pharmgkb/pharmcat/{file}
  files:
    alleles/ABCG2_translation.json: 0412c1c3cea5aaa8a3e1e1abf0a0cb40fb15e3316a70e1e40afe2504aead57f3
    alleles/CACNA1S_translation.json: 7837b5cf1a9d798dcd48b9e705211c1f1aa68ca9407ea8de0160ecaf905e7bcf
    alleles/CFTR_translation.json: f096d03a4964abfa8face3f6121e045ae0040c420db406315c47fbfb010a5217
    alleles/CYP2B6_translation.json: 58285ed59a15412eef69d72ffb19bcb24af7d0887a06c01133e2a2af59bc377b
    alleles/CYP2C19_translation.json: 10d001e43683fb8a2482ef929dc85b1c9b427382ac86a9704ac1d5ba473d8bab
    alleles/CYP2C9_translation.json: 48c07775b5d812463bca36b801521464db9d1d89dabb1dd75a65def6cd7e35f0
    alleles/CYP2D6_translation.json: 56525897bba5603d7e5e81fdb736d594691022437e1b71691eccc428f861db1b
    alleles/CYP3A4_translation.json: 0e51fd62ce9b6b32fdde9f01ebe2815ee471acfd7e2af7d36e1ab8425636909a
    alleles/CYP3A5_translation.json: c4150be87006bca1bb6feebc95fd72998441bfa5bf8af436a4d6ebc03e53da5d
    alleles/CYP4F2_translation.json: e24ef922c35c7bd2ac8ff4323352ce498f448638a93cea0c8b5f9e552b34e512
    alleles/DPYD_translation.json: ae896c5af1dcdf36c10996c5039da449bec811d2338559eb4b20158bc29400ea
    alleles/G6PD_translation.json: 7047c1781a733c5e5cf820d0dec78d18dda0522335eea40d33f948814f37f7d1
    alleles/IFNL3_translation.json: acb35019e5cf7986213d61168af286a906930a82491df7ca7fafa98357329664
    alleles/NAT2_translation.json: b2ae43a34c968e4fa846f9feb8e55daedcbcc983c74f7ba29264977bd7888553
    alleles/NUDT15_translation.json: df0e3e8f5aa449a0fd6b678ffc57399a4d6c2b159a490c0be03e3167b5ca80f5
    alleles/RYR1_translation.json: e3b7ff643b57a39c7e7e8bd0ca6aaec2edba5e039bc0ac9058df1185561de363
    alleles/SLCO1B1_translation.json: da7bfdb71941853e945d167f843710bcdafdcac7ccdae64d0fb69328b2a4ee44
    alleles/TPMT_translation.json: 26b5b012eeeddc83c6dc7cfd9df759df2c993c4204e2feb2a8cac7158e5aa150
    alleles/UGT1A1_translation.json: 27ee5c46d11cf6911bad304a4d2eb52b8185c35677a2913e1775d9f10d75992b
    alleles/VKORC1_translation.json: f834c0463b89074f1edeecad609a1b69b638cc17dd97b731bbcf143b50cbf0ff
    alleles/exemptions.json: 0a48ba639b4475b17a73d93f2f334daa4004e2bc3fd3ed1290b148b3c795b82b
    pharmcat_positions.vcf: fa493b70e2d0cadd1bd5442f495f7609aeb7750d655e0109938cbf1002d55afa
    pharmcat_regions.bed: 6c483b370d1b5f4efb9aa454bcecb1227e972d309eda8978667e7a59355c8251
    phenotype/ABCG2.json: 05214fc33474d4e145687bf5e6de9caa01d2fb7dd881404c4c9b3e266b9fde2d
    phenotype/CACNA1S.json: 7cc35cd2e7c23d8fbf9d1499ff4664025329c41503076e446a326ca499baa685
    phenotype/CFTR.json: cc371eadb2806e5e8d87d1e6680d53a43b806e1991193d9dcd24ca62f35e443f
    phenotype/CYP2B6.json: d3ece294cfaf3a76b535bad34ccae9b2a92369fb90a1941abbfe00bc9bd38270
    phenotype/CYP2C19.json: 17858c449313449b1fd8a658427fcbe34492526c536fe318731802714b1453a1
    phenotype/CYP2C9.json: 70bf8677b80f1e43daf980d4a59cf11a2c8f35dc8b776c08f1f7623d0aa99334
    phenotype/CYP2D6.json: null
    phenotype/CYP3A4.json: e7f9724ad078cc995d02b7d3ed55f173c468b93d99d8326107aafe8501ea47d7
    phenotype/CYP3A5.json: 24d55983a8dcc418d97aca6501113d47968a352d1df5719e0616982efd2b8536
    phenotype/DPYD.json: 2486c3466f16e1850340d58c148e89e0fba332b6d64803ebcd7a8c7801fdbd66
    phenotype/G6PD.json: null
    phenotype/IFNL3.json: cd8ebec9eb810939ae897c7b419f36a9afa992b3786bdd2c86fd3779401a7b59
    phenotype/MT_RNR1.json: 46dbecfe8bf80cdeaa66162a73bca81f241f329a3484d1e200dca98203ba7f04
    phenotype/NAT2.json: 1529813be43a6de1dbf7641fe929a83c70f651278fa5c660ef86d4baae85d271
    phenotype/NUDT15.json: 5a4236f00adefc34c0d80d5ba1bb3deb03d31c1bd73f0f88acbc987725f533b8
    phenotype/RYR1.json: null
    phenotype/SLCO1B1.json: c6867c292badb01477017170b04be9fac1adf14569044f8445e3049e3a16b73b
    phenotype/TPMT.json: 43fbcf6fc87559cc139641e73e7aef1fd09d03ba132a66862ba3f4ea3e4d7d6e
    phenotype/UGT1A1.json: 46951040184fb766a8952beb64b5e91c50fd82848a41a3fe0fbc55d9e88fd7cd
    phenotype/VKORC1.json: 9e255d88c4b376dec517cc41cb056508e13c7d86f51c94d4f842f0c894336503
optional: [phenotype/CYP2D6.json, phenotype/G6PD.json, phenotype/RYR1.json]
size: 25 MB
confirmed: false
licence:
  id: LicenseRef-ClinPGx-PharmVar
  url: https://blog.clinpgx.org/changes-to-pharmgkb-data-licensing
  non_commercial: true
citation: Sangkuhl et al., Clinical Pharmacology & Therapeutics 107, 203-210 (2020). doi:10.1002/cpt.1568
limits:
  - GRCh38 only.
  - The repository is MPL-2.0. Its content is ClinPGx's and PharmVar's, under CC BY-SA 4.0, for research and not for sale.
  - Three phenotype files have not been seen, and have no digest. A local copy may lack them, and those genes then get no phenotype.
